package mpi;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An operation that has started. Its buffers are the library's until it has completed. One thread at a time may use it.
 * An array of requests may hold nulls, and requests that are null or inactive, which are passed over.
 */
public class Request implements Freeable {
    final Comm comm;

    /** The operation while it is active. */
    io.jbtl.mpi.@Nullable Request active;

    /** What its status tells of an operation that was done when its call returned, or else -1. */
    private long finishedBytes = -1;

    Request(io.jbtl.mpi.@Nullable Request active, Comm comm) {
        this.active = active;
        this.comm = comm;
    }

    /** Returns one for an operation that has ended, and has moved so many bytes. A send to nobody stands for it in the core. */
    static Request finished(RankSession session, long bytes) {
        var request = new Request(session.core().world().isend(Span.empty(), MPI.PROC_NULL, 0), session.world);
        request.finishedBytes = bytes;
        return request;
    }

    /** Waits, and leaves the request inactive even if the operation has failed. Returns null unless a status is wanted. */
    private @Nullable Status complete(String call, boolean wanted) throws MPIException {
        io.jbtl.mpi.Request operation = active;
        try {
            if (operation != null) {
                operation.await();
            }
            return wanted ? describe() : null;
        } catch (RuntimeException e) {
            throw comm.errors.raise(call, e);
        } finally {
            active = null;
            if (operation != null && !(this instanceof Prequest)) {
                operation.free();
            }
        }
    }

    private Status completeWithStatus(String call) throws MPIException {
        return Objects.requireNonNull(complete(call, true));
    }

    private Status describe() throws MPIException {
        if (active == null || finishedBytes >= 0) {
            return new Status(active == null ? 0 : finishedBytes);
        }
        io.jbtl.mpi.Status message = comm.session.scratch().status;
        active.status(message);
        var status = new Status(message);
        status.setCancelled(active.isCancelled());
        return status;
    }

    /** Makes progress once. An operation's error is left for {@link #complete}. */
    private boolean poll(String call) throws MPIException {
        try {
            return active == null || active.test();
        } catch (RuntimeException e) {
            if (active != null && active.isDone()) {
                return true;
            }
            throw comm.errors.raise(call, e);
        }
    }

    /** Gives the request up. A pending operation runs on. */
    @Override
    public void free() throws MPIException {
        if (active != null) {
            active.free();
        }

        active = null;
    }

    /** Asks to withdraw a send or a receive. Complete the request as usual, and ask its status. */
    public final void cancel() throws MPIException {
        try {
            if (active != null) {
                active.cancel();
            }
        } catch (RuntimeException e) {
            throw comm.errors.raise("cancel", e);
        }
    }

    /** Returns whether it has completed or been freed. A persistent request is null only once it is freed. */
    public final boolean isNull() {
        return this instanceof Prequest persistent ? persistent.isFreed() : active == null;
    }

    /** Waits for the operation, and describes it. */
    public final Status waitStatus() throws MPIException {
        return completeWithStatus("waitStatus");
    }

    /** Waits for the operation. */
    public final void waitFor() throws MPIException {
        var _ = complete("waitFor", false);
    }

    /** Does a {@link #waitStatus} if that would return at once, and otherwise returns null. */
    public final @Nullable Status testStatus() throws MPIException {
        return poll("testStatus") ? complete("testStatus", true) : null;
    }

    /** Does a {@link #testStatus} that leaves the request as it is. */
    public final @Nullable Status getStatus() throws MPIException {
        if (!poll("getStatus")) {
            return null;
        }
        try {
            if (active != null) {
                active.await();
            }
            return describe();
        } catch (RuntimeException e) {
            throw comm.errors.raise("getStatus", e);
        }
    }

    /** Does a {@link #waitFor} if that would return at once, and returns whether it did. */
    public final boolean test() throws MPIException {
        boolean done = poll("test");
        if (done) {
            var _ = complete("test", false);
        }
        return done;
    }

    /** Returns the session of the first request, or null if there is none. */
    private static @Nullable RankSession sessionOf(@Nullable Request[] requests) {
        for (Request request : requests) {
            if (request != null) {
                return request.comm.session;
            }
        }
        return null;
    }

    private static io.jbtl.mpi.@Nullable Request[] operations(RankSession session, @Nullable Request[] requests) {
        var operations = session.scratch().requests(requests.length);
        for (int i = 0; i < requests.length; i++) {
            Request request = requests[i];
            operations[i] = request == null ? null : request.active;
        }
        return operations;
    }

    /** Returns the index of an active request that is done, {@link Mpi#NONE_DONE}, or -1 if none is active. */
    private static int findDone(String call, @Nullable Request[] requests, boolean block) throws MPIException {
        try {
            RankSession session = sessionOf(requests);
            if (session == null) {
                return -1;
            }
            var operations = operations(session, requests);
            return block ? session.core().awaitAny(operations) : session.core().testAny(operations);
        } catch (RuntimeException e) {
            throw Errors.OF_WORLD.raise(call, e);
        }
    }

    private static Status completeAt(String call, @Nullable Request[] requests, int index) throws MPIException {
        Request request = index < 0 ? null : requests[index];
        Status status = request == null ? new Status(0) : request.completeWithStatus(call);
        status.index = index < 0 ? MPI.UNDEFINED : index;
        return status;
    }

    /** Waits for one request, and describes it. The index is {@link MPI#UNDEFINED} if none is active. */
    public static Status waitAnyStatus(@Nullable Request[] requests) throws MPIException {
        return completeAt("waitAny", requests, findDone("waitAny", requests, true));
    }

    /** Waits for one request, and returns its index, or {@link MPI#UNDEFINED} if none is active. */
    public static int waitAny(@Nullable Request[] requests) throws MPIException {
        return waitAnyStatus(requests).index;
    }

    /** Does a {@link #waitAnyStatus} if that would return at once, and otherwise returns null. */
    public static @Nullable Status testAnyStatus(@Nullable Request[] requests) throws MPIException {
        int index = findDone("testAny", requests, false);
        return index == Mpi.NONE_DONE ? null : completeAt("testAny", requests, index);
    }

    /** Does a {@link #waitAny} if that would return at once, and otherwise returns {@link MPI#UNDEFINED}. */
    public static int testAny(@Nullable Request[] requests) throws MPIException {
        Status status = testAnyStatus(requests);
        return status == null ? MPI.UNDEFINED : status.index;
    }

    /** Completes all, so that every buffer is free, and then throws the first error. */
    private static void completeAll(String call, @Nullable Request[] requests, Status @Nullable [] statuses)
            throws MPIException {
        MPIException first = null;
        for (int i = 0; i < requests.length; i++) {
            Request request = requests[i];
            try {
                if (statuses != null) {
                    statuses[i] = completeAt(call, requests, i);
                } else if (request != null) {
                    var _ = request.complete(call, false);
                }
            } catch (MPIException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /** Waits for all the requests, and describes each. */
    public static Status[] waitAllStatus(@Nullable Request[] requests) throws MPIException {
        var statuses = new Status[requests.length];
        completeAll("waitAll", requests, statuses);
        return statuses;
    }

    /** Waits for all the requests. */
    public static void waitAll(@Nullable Request[] requests) throws MPIException {
        completeAll("waitAll", requests, null);
    }

    private static boolean areDone(@Nullable Request[] requests) throws MPIException {
        try {
            RankSession session = sessionOf(requests);
            return session == null || session.core().testAll(operations(session, requests));
        } catch (RuntimeException e) {
            throw Errors.OF_WORLD.raise("testAll", e);
        }
    }

    /** Does a {@link #waitAllStatus} if that would return at once, and otherwise returns null. */
    public static Status @Nullable [] testAllStatus(@Nullable Request[] requests) throws MPIException {
        return areDone(requests) ? waitAllStatus(requests) : null;
    }

    /** Does a {@link #waitAll} if that would return at once, and returns whether it did. */
    public static boolean testAll(@Nullable Request[] requests) throws MPIException {
        boolean done = areDone(requests);
        if (done) {
            waitAll(requests);
        }
        return done;
    }

    private static Status @Nullable [] completeSome(String call, @Nullable Request[] requests, boolean block)
            throws MPIException {
        if (findDone(call, requests, block) == -1) {
            return null;
        }
        List<Status> statuses = new ArrayList<>();
        for (int i = 0; i < requests.length; i++) {
            Request request = requests[i];
            if (request != null && request.active != null && request.active.isDone()) {
                statuses.add(completeAt(call, requests, i));
            }
        }
        return statuses.toArray(new Status[0]);
    }

    private static int @Nullable [] indices(Status @Nullable [] statuses) {
        return statuses == null
                ? null
                : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
    }

    /** Waits for one request, and describes all that are done. It returns null if none is active. */
    public static Status @Nullable [] waitSomeStatus(@Nullable Request[] requests) throws MPIException {
        return completeSome("waitSome", requests, true);
    }

    /** Does a {@link #waitSomeStatus}, and returns the indices. */
    public static int @Nullable [] waitSome(@Nullable Request[] requests) throws MPIException {
        return indices(waitSomeStatus(requests));
    }

    /** Does a {@link #waitSomeStatus} that does not wait. */
    public static Status @Nullable [] testSomeStatus(@Nullable Request[] requests) throws MPIException {
        return completeSome("testSome", requests, false);
    }

    /** Does a {@link #waitSome} that does not wait. */
    public static int @Nullable [] testSome(@Nullable Request[] requests) throws MPIException {
        return indices(testSomeStatus(requests));
    }
}
