package io.jbtl.mpi.pml;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.OperationInterruptedException;
import io.jbtl.mpi.Request;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** MPI's calls on several requests at once. All of them skip nulls, and take the progress lock themselves. */
public final class RequestSets {
    private static final Request[] NONE = {};

    /** The goal of a wait for any of several requests. */
    public static final class AnyDone implements Wait {
        private @Nullable Request[] requests = NONE;
        private boolean interrupted;

        private AnyDone() {}

        @Override
        public boolean getAsBoolean() {
            return interrupted || firstDone(requests) >= 0;
        }

        @Override
        public void interrupt() {
            interrupted = true;
        }

        @Override
        public boolean isHopeless() {
            boolean all = true;
            for (Request request : requests) {
                all &= request == null || ((AbstractRequest) request).isHopeless();
            }
            return all;
        }

        @Override
        public void giveUp() {
            Arrays.stream(requests)
                    .filter(Objects::nonNull)
                    .limit(1)
                    .forEach(first -> ((AbstractRequest) first).giveUp());
        }

        /** Returns whether the end of {@code operation} would end the wait. */
        public boolean includes(AbstractRequest operation) {
            return Arrays.stream(requests)
                    .anyMatch(each -> each instanceof AbstractRequest request && request.standsFor(operation));
        }
    }

    private final ProgressEngine engine;
    private @Nullable AnyDone spareGoal;

    public RequestSets(ProgressEngine engine) {
        this.engine = engine;
    }

    /**
     * Makes progress: once or, if {@code block}, until a request is done.
     *
     * @return the lowest index of one that is done, -1 if there are only nulls, or else {@link Mpi#NONE_DONE}
     */
    public int any(@Nullable Request[] requests, boolean block) {
        engine.lock.enter();
        try {
            if (!markAwaited(requests)) {
                return -1;
            }
            int first = firstDone(requests);
            if (first >= 0) {
                return first;
            } else if (block) {
                awaitAny(requests);
            } else {
                engine.progress(false);
            }
            return firstDone(requests);
        } finally {
            engine.lock.exit();
        }
    }

    private void awaitAny(@Nullable Request[] requests) {
        AnyDone goal = spareGoal != null ? spareGoal : new AnyDone();
        spareGoal = null; // Another thread may come here during the wait.
        goal.requests = requests;
        engine.await(goal);
        goal.requests = NONE;
        goal.interrupted = false;
        spareGoal = goal;
        if (firstDone(requests) < 0) {
            throw new OperationInterruptedException();
        }
    }

    /** Does {@link #any}, and lists all that are done. Returns their number, or -1 if there are only nulls. */
    public int some(@Nullable Request[] requests, int[] indices, boolean block) {
        if (indices.length < requests.length) {
            throw new IllegalArgumentException(
                    "there is room for " + indices.length + " indices, and there are " + requests.length + " requests");
        }
        if (any(requests, block) == -1) {
            return -1;
        }
        int count = 0;
        for (int i = 0; i < requests.length; i++) {
            Request request = requests[i];
            if (request != null && request.isDone()) {
                indices[count++] = i;
            }
        }
        return count;
    }

    /** Makes progress once unless all are done, and returns whether they are. */
    public boolean testAll(@Nullable Request[] requests) {
        engine.lock.enter();
        try {
            if (markAwaited(requests) && !allDone(requests)) {
                engine.progress(false);
            }
            return allDone(requests);
        } finally {
            engine.lock.exit();
        }
    }

    /** Waits for every request, also after one has thrown, so that none still uses its span. */
    public void awaitAll(@Nullable Request[] requests) {
        engine.lock.enter();
        try {
            awaitEach(requests);
        } finally {
            engine.lock.exit();
        }
    }

    @SuppressWarnings("ReferenceEquality") // An engine is its identity.
    private void awaitEach(@Nullable Request[] requests) {
        RuntimeException first = null;
        Error fatal = null;
        for (Request request : requests) {
            try {
                if (request instanceof AbstractRequest own && own.engine == engine) {
                    own.awaitInside();
                } else if (request != null) {
                    request.await();
                }
            } catch (RuntimeException e) {
                first = first == null ? e : first;
            } catch (Error e) {
                fatal = fatal == null ? e : fatal;
            }
        }
        if (fatal != null) {
            throw fatal;
        } else if (first != null) {
            throw first;
        }
    }

    /** Returns whether there is any request. */
    @SuppressWarnings("ReferenceEquality") // An engine is its identity.
    private boolean markAwaited(@Nullable Request[] requests) {
        boolean any = false;
        for (Request request : requests) {
            if (request instanceof AbstractRequest operation) {
                if (operation.engine != engine) {
                    throw new IllegalArgumentException("a request in the list belongs to another Mpi");
                }
                operation.awaited = true;
                any = true;
            }
        }
        return any;
    }

    private static int firstDone(@Nullable Request[] requests) {
        for (int i = 0; i < requests.length; i++) {
            Request request = requests[i];
            if (request != null && request.isDone()) {
                return i;
            }
        }
        return Mpi.NONE_DONE;
    }

    private static boolean allDone(@Nullable Request[] requests) {
        for (Request request : requests) {
            if (request != null && !request.isDone()) {
                return false;
            }
        }
        return true;
    }
}
