import org.jspecify.annotations.NullMarked;

/** The core of an MPI library: tagged messages of any size, teams and collectives. */
@NullMarked
module io.jbtl.mpi {
    requires transitive io.jbtl.spi;
    requires io.jbtl.memory;
    requires static org.jspecify;

    exports io.jbtl.mpi;

    provides io.jbtl.params.ParamGroup with
            io.jbtl.mpi.internal.MpiParams;
}
