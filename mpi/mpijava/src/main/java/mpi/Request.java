package mpi;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.internal.CallScratch;
import io.jbtl.mpijava.ItemType;
import io.jbtl.mpijava.ObjectReceive;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A send or a receive that has started. Its buffer is the library's until a call here has returned its status. One thread at a
 * time may wait for it or test it, and any may cancel it. The calls on arrays pass over nulls and inactive requests.
 */
public class Request {
    /** Null once it is inactive. */
    private io.jbtl.mpi.@Nullable Request operation;

    /**
     * Keeps the operation from being reused while another thread may be cancelling it. A completion clears the operation and
     * then reads this, with no fence, which would halve the message rate. {@link #Cancel} makes up for that.
     */
    private volatile boolean cancelling;

    /** Null until it is first active. */
    private @Nullable Comm comm;

    private @Nullable ItemType receivedType;
    private @Nullable ObjectReceive objects;

    Request() {}

    /** {@code receivedType} is null for a send. */
    final Request activate(
            Comm comm, io.jbtl.mpi.Request started, @Nullable ItemType receivedType, @Nullable ObjectReceive objects) {
        this.comm = comm;
        this.receivedType = receivedType;
        this.objects = objects;
        operation = started;
        return this;
    }

    /** Returns the session of a request that has been active. */
    private RankSession session() {
        return Objects.requireNonNull(comm).session;
    }

    private MPIException failure(String call, RuntimeException cause) {
        return comm == null ? RankSession.callerFailure(call, cause) : comm.failure(call, cause);
    }

    final boolean isActive() {
        return operation != null;
    }

    /** Waits for the operation, and makes the request inactive. */
    final Status complete() {
        io.jbtl.mpi.Request pending = operation;
        if (pending == null) {
            return new Status();
        }
        try {
            CallScratch scratch = session().scratch(); // This also tells Cancel that the thread exists.
            pending.await();
            Status status = receivedType == null ? new Status() : received(pending, receivedType, scratch.status);
            status.cancelled = pending.isCancelled();
            return status;
        } finally {
            objects = null;
            operation = null;
            if (!cancelling) {
                pending.free();
            }
        }
    }

    private Status received(io.jbtl.mpi.Request done, ItemType type, io.jbtl.mpi.Status message) {
        done.status(message);
        Status status = new Status(message, type);
        if (objects != null) {
            status.setObjects(objects.finish(), type);
        }
        return status;
    }

    private Status complete(String call, int index) {
        try {
            Status status = complete();
            status.index = index;
            return status;
        } catch (RuntimeException e) {
            throw failure(index < 0 ? call : call + ", request " + index, e);
        }
    }

    /** Waits until the operation is complete. An inactive request gives an empty status. */
    public Status Wait() throws MPIException {
        return complete("Wait", Comm.UNDEFINED);
    }

    /** Does a {@link #Wait} if that would return at once, and otherwise returns null. */
    public @Nullable Status Test() throws MPIException {
        io.jbtl.mpi.Request pending = operation;
        try {
            if (pending != null && !pending.test()) {
                return null;
            }
        } catch (RuntimeException e) {
            if (pending == null || !pending.isDone()) {
                throw failure("Test", e);
            }
        }
        return complete("Test", Comm.UNDEFINED);
    }

    /** Returns whether the request has completed or been freed. */
    public boolean Is_null() throws MPIException {
        return !isActive();
    }

    /** Asks to withdraw the operation. Complete the request as usual, and then ask {@link Status#Test_cancelled}. */
    public void Cancel() throws MPIException {
        try {
            cancelling = true;
            if (comm != null) {
                session().fenceOtherThreads();
            }
            io.jbtl.mpi.Request pending = operation;
            if (pending != null) {
                pending.cancel();
            }
        } catch (RuntimeException e) {
            throw failure("Cancel", e);
        }
    }

    /** Gives the request up. Its operation goes on, but objects that it receives are not stored. */
    public void Free() throws MPIException {
        io.jbtl.mpi.Request pending = operation;
        operation = null;
        if (pending != null) {
            pending.free();
        }
    }

    /** Does nothing. MPJ Express has it in public, so programs may call it. */
    @Override
    @SuppressWarnings({"removal", "deprecation", "Finalize"})
    public void finalize() throws MPIException {}

    /** Waits for all, also after one has failed, and returns a status for each. */
    public static Status[] Waitall(@Nullable Request[] requests) throws MPIException {
        return completeAll("Waitall", requests, null, checked("Waitall", requests).length);
    }

    /** Does a {@link #Waitall} if that would return at once, and otherwise returns null. */
    public static Status @Nullable [] Testall(@Nullable Request[] requests) throws MPIException {
        boolean done;
        try {
            RankSession session = sessionOf(requests);
            done = session.core().testAll(operations(session, requests));
        } catch (RuntimeException e) {
            throw RankSession.callerFailure("Testall", e);
        }
        return done ? completeAll("Testall", requests, null, requests.length) : null;
    }

    /** Waits for one, whose place the status gives as {@link Status#index}. That is {@link MPI#UNDEFINED} if none is active. */
    public static Status Waitany(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(any("Waitany", requests, true));
    }

    /** Does a {@link #Waitany} if that would return at once, and otherwise returns null. */
    public static @Nullable Status Testany(@Nullable Request[] requests) throws MPIException {
        return any("Testany", requests, false);
    }

    /** Waits for at least one, and completes all that it can. It returns null if none is active. */
    public static Status @Nullable [] Waitsome(@Nullable Request[] requests) throws MPIException {
        return some("Waitsome", requests, true);
    }

    /** Completes all that it can without waiting, which may be none. */
    public static Status[] Testsome(@Nullable Request[] requests) throws MPIException {
        Status[] statuses = some("Testsome", requests, false);
        return statuses == null ? new Status[0] : statuses;
    }

    private static @Nullable Status any(String call, @Nullable Request[] requests, boolean block) {
        int index;
        try {
            RankSession session = sessionOf(requests);
            var operations = operations(session, requests);
            index = block ? session.core().awaitAny(operations) : session.core().testAny(operations);
        } catch (RuntimeException e) {
            throw RankSession.callerFailure(call, e);
        }
        return index == Mpi.NONE_DONE
                ? null
                : index < 0
                        ? new Status()
                        : Objects.requireNonNull(requests[index]).complete(call, index);
    }

    private static Status @Nullable [] some(String call, @Nullable Request[] requests, boolean block) {
        int[] indices;
        int count;
        try {
            RankSession session = sessionOf(requests);
            var operations = operations(session, requests);
            indices = session.scratch().indices();
            count = block
                    ? session.core().awaitSome(operations, indices)
                    : session.core().testSome(operations, indices);
        } catch (RuntimeException e) {
            throw RankSession.callerFailure(call, e);
        }
        return count < 0 ? null : completeAll(call, requests, indices, count);
    }

    /** Completes the requests at the first {@code count} indices or, with null, the first {@code count} requests. */
    private static Status[] completeAll(
            String call, @Nullable Request[] requests, int @Nullable [] indices, int count) {
        Status[] statuses = new Status[count];
        MPIException first = null;
        for (int i = 0; i < count; i++) {
            int index = indices == null ? i : indices[i];
            Request request = requests[index];
            try {
                statuses[i] = request == null ? new Status() : request.complete(call, index);
            } catch (MPIException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
        return statuses;
    }

    private static RankSession sessionOf(@Nullable Request[] requests) {
        for (Request request : Objects.requireNonNull(requests, "the array of requests is null")) {
            if (request != null && request.comm != null) {
                return request.session();
            }
        }
        return RankSession.calling();
    }

    private static io.jbtl.mpi.@Nullable Request[] operations(RankSession session, @Nullable Request[] requests) {
        var operations = session.scratch().requests(requests.length);
        for (int i = 0; i < requests.length; i++) {
            Request request = requests[i];
            operations[i] = request == null ? null : request.operation;
        }
        return operations;
    }

    static <T extends @Nullable Request> T[] checked(String call, T @Nullable [] requests) {
        if (requests == null) {
            throw RankSession.callerFailure(call, new IllegalArgumentException("the array of requests is null"));
        }
        return requests;
    }
}
