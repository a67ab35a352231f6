package mpi;

import io.jbtl.mpi.PersistentRequest;
import org.jspecify.annotations.Nullable;

/** A send or a receive that can be started again and again. One thread at a time may use it. */
public final class Prequest extends Request {
    private @Nullable PersistentRequest operation;

    Prequest(PersistentRequest operation, Comm comm) {
        super(null, comm);
        this.operation = operation;
    }

    boolean isFreed() {
        return operation == null;
    }

    /** Starts it. Its last run must have completed. */
    public void start() throws MPIException {
        try {
            if (operation == null || active != null) {
                throw new ErrorClassException(MPI.ERR_REQUEST, "the request is still active, or has been freed");
            }
            operation.start();
            active = operation;
        } catch (RuntimeException e) {
            throw comm.errors.raise("start", e);
        }
    }

    /** Starts each. */
    public static void startAll(Prequest[] requests) throws MPIException {
        for (Prequest request : requests) {
            request.start();
        }
    }

    @Override
    public void free() throws MPIException {
        super.free();
        operation = null;
    }
}
