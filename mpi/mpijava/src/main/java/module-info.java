import org.jspecify.annotations.NullMarked;

/** The mpiJava 1.2 API, on the MPI core. */
@NullMarked
module io.jbtl.mpijava {
    requires io.jbtl.mpi;
    requires static org.jspecify;

    exports mpi;
    exports mpjbuf;
}
