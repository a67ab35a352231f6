package mpi;

/** Any error of an MPI call. Its message starts with the call's name. Any thread may use it. */
public class MPIException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public MPIException() {}

    /** Makes one with a message. */
    public MPIException(String message) {
        super(message);
    }

    /** Makes one for a cause. */
    public MPIException(Throwable cause) {
        super(cause);
    }

    MPIException(String message, Throwable cause) {
        super(message, cause);
    }
}
