package mpi;

import io.jbtl.mpi.FileException;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.RevokedException;
import io.jbtl.mpi.TruncationException;
import io.jbtl.spi.PeerException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What becomes of a fault in a call on some object: it gets an error class, and goes to the object's {@link Errhandler}. */
final class Errors {
    /** Classes that Open MPI reports, and has no constant for in Java. */
    private static final int ERR_RMA_RANGE = 68;

    private static final int ERR_RMA_FLAVOR = 70;

    /** For calls that concern no communicator, window or file. */
    static final Errors OF_WORLD = new Errors(null, null);

    /** For calls that throw whatever the handlers are. */
    static final Errors THROWN = new Errors(Errhandler.RETURN, null);

    /** The work of a call. */
    interface Body<T extends @Nullable Object> {
        T run() throws MPIException;
    }

    /** The work of a call that returns nothing. */
    interface Action {
        void run() throws MPIException;
    }

    /** Null stands for that of the calling rank's world. */
    volatile @Nullable Errhandler handler;

    private final @Nullable Class<?> subject;

    /** The JDK's exceptions mean more in a call on a {@code subject} that is {@link Group} or {@link Win}. */
    Errors(@Nullable Errhandler handler, @Nullable Class<?> subject) {
        this.handler = handler;
        this.subject = subject;
    }

    /** Does a call's work. A call that moves a message catches for itself, since a lambda would cost it an allocation. */
    <T extends @Nullable Object> T call(String call, Body<T> body) throws MPIException {
        try {
            return body.run();
        } catch (RuntimeException e) {
            throw raise(call, e);
        }
    }

    void run(String call, Action action) throws MPIException {
        try {
            action.run();
        } catch (RuntimeException e) {
            throw raise(call, e);
        }
    }

    /** Does the work of a {@code clone}, which may throw no {@link MPIException}. */
    static <T> T unchecked(Body<T> body) {
        try {
            return body.run();
        } catch (MPIException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    Errhandler handler() {
        Errhandler own = handler;
        RankSession session = own == null ? RankSession.ofCaller() : null;
        return own != null ? own : session != null ? session.world.errors.handler() : Errhandler.RETURN;
    }

    void setHandler(Errhandler errhandler) throws MPIException {
        run("setErrhandler", () -> handler = Objects.requireNonNull(errhandler, "errhandler"));
    }

    void callHandler(int errorCode) {
        var _ = raise("callErrhandler", new ErrorClassException(errorCode, "the program reports error " + errorCode));
    }

    /** Ends the job with the error class as its status, or else returns the exception for the caller to throw. */
    MPIException raise(String call, RuntimeException cause) {
        var exception = new MPIException(
                classOf(cause), call + ": " + Objects.requireNonNullElse(cause.getMessage(), cause), cause);
        RankSession session = handler().endsJob ? RankSession.ofCaller() : null;
        Mpi core = session == null ? null : session.coreIfOpen();
        if (core != null) {
            exception.printStackTrace();
            core.abort(
                    exception.getErrorClass(),
                    exception.getMessage() + ". With setErrhandler(MPI.ERRORS_RETURN), an error throws instead");
        }
        return exception;
    }

    private int classOf(RuntimeException cause) {
        return switch (cause) {
            case ErrorClassException known -> known.errorClass;
            case TruncationException _ -> MPI.ERR_TRUNCATE;
            case PeerException _, RevokedException _ -> MPI.ERR_PROC_ABORTED;
            case FileException fault ->
                switch (fault.reason()) {
                    case NO_SUCH_FILE -> MPI.ERR_NO_SUCH_FILE;
                    case EXISTS -> MPI.ERR_FILE_EXISTS;
                    case ACCESS -> MPI.ERR_ACCESS;
                    case READ_ONLY -> MPI.ERR_READ_ONLY;
                    case NO_SPACE -> MPI.ERR_NO_SPACE;
                    case TYPE -> MPI.ERR_TYPE;
                    case OTHER -> MPI.ERR_IO;
                };
            case IllegalArgumentException _ when subject == Group.class -> MPI.ERR_RANK;
            case IllegalStateException _ when subject == Win.class -> MPI.ERR_RMA_SYNC;
            case IndexOutOfBoundsException _ when subject == Win.class -> ERR_RMA_RANGE;
            case UnsupportedOperationException _ when subject == Win.class -> ERR_RMA_FLAVOR;
            case IllegalArgumentException _, IndexOutOfBoundsException _, NullPointerException _ -> MPI.ERR_ARG;
            default -> MPI.ERR_OTHER;
        };
    }
}
