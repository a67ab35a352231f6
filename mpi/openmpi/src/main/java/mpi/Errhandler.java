package mpi;

import io.jbtl.mpi.Mpi;
import java.util.Objects;

/** What an error does: end the job, or throw. {@link MPI} has the three that there are. Any thread may use it. */
public final class Errhandler {
    static final Errhandler FATAL = new Errhandler(true);
    static final Errhandler ABORT = new Errhandler(true);
    static final Errhandler RETURN = new Errhandler(false);

    private final boolean endsJob;

    private Errhandler(boolean endsJob) {
        this.endsJob = endsJob;
    }

    /** Ends the job with the error class as its status, or else returns the exception for the caller to throw. */
    MPIException raise(String call, RuntimeException cause) {
        var exception = new MPIException(
                ClassedFault.classOf(cause),
                call + ": " + Objects.requireNonNullElse(cause.getMessage(), cause),
                cause);
        Mpi core = MPI.coreIfOpen();
        if (endsJob && core != null) {
            exception.printStackTrace();
            core.abort(
                    exception.getErrorClass(),
                    exception.getMessage() + ". With setErrhandler(MPI.ERRORS_RETURN), an error throws instead");
        }
        return exception;
    }

    /** Does what {@code callErrhandler} asks for. */
    void call(int errorCode) {
        var _ = raise("callErrhandler", new ClassedFault(errorCode, "the program reports error " + errorCode));
    }
}
