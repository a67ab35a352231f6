import org.jspecify.annotations.NullMarked;

/** Open MPI's Java API, on the MPI core. */
@NullMarked
module io.jbtl.openmpi {
    requires io.jbtl.memory;
    requires io.jbtl.mpi;
    requires static org.jspecify;

    exports mpi;
}
