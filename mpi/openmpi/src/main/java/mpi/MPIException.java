package mpi;

import org.jspecify.annotations.Nullable;

/** An error of MPI's, under {@link MPI#ERRORS_RETURN}. */
public final class MPIException extends Exception {
    private static final long serialVersionUID = 1;

    private final int errorClass;

    MPIException(int errorClass, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    /** Makes one of no error class. */
    public MPIException(String message) {
        this(0, message, null);
    }

    /** Makes one of no error class. */
    public MPIException(Throwable cause) {
        this(0, cause.toString(), cause);
    }

    /** Returns the error's code, which is its class. */
    public int getErrorCode() {
        return errorClass;
    }

    /** Returns the error's class, such as {@link MPI#ERR_RANK}. */
    public int getErrorClass() {
        return errorClass;
    }
}
