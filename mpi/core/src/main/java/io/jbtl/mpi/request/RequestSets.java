package io.jbtl.mpi.request;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.diagnosis.DiagnosisOptions;
import io.jbtl.mpi.progress.ProgressEngine;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** MPI's calls on several requests at once. All of them skip nulls, and take the progress lock themselves. */
public final class RequestSets {
    /** The goal of a wait for any of several requests. */
    public static final class AnyDone implements BooleanSupplier {
        private final @Nullable Request[] requests;

        private AnyDone(@Nullable Request[] requests) {
            this.requests = requests;
        }

        @Override
        public boolean getAsBoolean() {
            return firstDone(requests) >= 0;
        }

        /** Returns whether the end of {@code operation} would end the wait. */
        public boolean includes(AbstractRequest operation) {
            return Arrays.stream(requests)
                    .anyMatch(each -> each instanceof AbstractRequest request && request.standsFor(operation));
        }
    }

    private final ProgressEngine engine;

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
            if (first < 0 && !block) {
                engine.progress(false);
                return firstDone(requests);
            }
            while (first < 0 && !DiagnosisOptions.CHECK && engine.lock.isUncontended()) {
                engine.progress(true);
                first = firstDone(requests);
            }
            return first < 0 ? awaitAmongThreads(requests) : first;
        } finally {
            engine.lock.exit();
        }
    }

    private int awaitAmongThreads(@Nullable Request[] requests) {
        engine.lock.await(new AnyDone(requests));
        return firstDone(requests);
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
    public static void awaitAll(@Nullable Request[] requests) {
        RuntimeException first = null;
        Error fatal = null;
        for (Request request : requests) {
            try {
                if (request != null) {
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
