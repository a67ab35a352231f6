import org.jspecify.annotations.NullMarked;

/** The core of an MPI library: tagged messages of any size, teams and collectives. */
@NullMarked
@SuppressWarnings("module") // The modules that it exports to are built after it.
module io.jbtl.mpi {
    requires transitive io.jbtl.spi;
    requires io.jbtl.bootstrap;
    requires io.jbtl.memory;
    requires static org.jspecify;

    exports io.jbtl.mpi;
    exports io.jbtl.mpi.diagnosis to
            io.jbtl.cli,
            io.jbtl.junit;
    exports io.jbtl.mpi.job to
            io.jbtl.junit;
    exports io.jbtl.mpi.object to
            io.jbtl.mpijava;
    exports io.jbtl.mpi.internal to
            io.jbtl.cli,
            io.jbtl.mpijava,
            io.jbtl.openmpi;

    provides io.jbtl.params.ParamGroup with
            io.jbtl.mpi.internal.MpiParams;
}
