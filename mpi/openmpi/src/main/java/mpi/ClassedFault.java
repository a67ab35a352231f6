package mpi;

import io.jbtl.mpi.TruncationException;
import io.jbtl.spi.PeerException;

/** A fault whose error class is known, on its way to the {@link Errhandler} of the call that met it. */
final class ClassedFault extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Classes that Open MPI reports, and has no constant for in Java. */
    static final int ERR_RMA_RANGE = 68;

    static final int ERR_RMA_FLAVOR = 70;

    final int errorClass;

    ClassedFault(int errorClass, String message) {
        super(message);
        this.errorClass = errorClass;
    }

    static ClassedFault unsupported() {
        return new ClassedFault(
                MPI.ERR_UNSUPPORTED_OPERATION,
                "dynamic processes are not supported: start all ranks together, and join groups with createIntercomm");
    }

    /** Returns the error class of any exception of the core's. */
    static int classOf(RuntimeException e) {
        if (e instanceof ClassedFault fault) {
            return fault.errorClass;
        } else if (e instanceof TruncationException) {
            return MPI.ERR_TRUNCATE;
        } else if (e instanceof PeerException) {
            return MPI.ERR_PROC_ABORTED;
        }
        return e instanceof IllegalArgumentException
                        || e instanceof IndexOutOfBoundsException
                        || e instanceof NullPointerException
                ? MPI.ERR_ARG
                : MPI.ERR_OTHER;
    }
}
