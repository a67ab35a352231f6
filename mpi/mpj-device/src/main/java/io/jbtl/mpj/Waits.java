package io.jbtl.mpj;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Request;
import java.util.Collections;
import java.util.Iterator;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The program's waits, and a thread that makes progress between them. MPJ Express's own device has one too, so programs
 * count on a message moving while its sender computes. Any thread may call it.
 */
final class Waits {
    private static final long MIN_NAP_NANOS = 100_000;
    private static final long MAX_NAP_NANOS = 8_000_000;
    private static final int POLLS_PER_YIELD = 8;

    private final Mpi mpi;
    private final Thread background;
    private final AtomicInteger blocked = new AtomicInteger();
    private final AtomicInteger calls = new AtomicInteger();

    /** The requests that a test found pending. Weak, because a program need never wait for one. */
    private final Set<Transfer> tested = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private volatile @Nullable RuntimeException unheard;
    private volatile boolean hurried;
    private volatile boolean stopping;

    Waits(Mpi mpi) {
        this.mpi = mpi;
        this.background = Thread.ofPlatform().name("jbtl-mpj-progress").daemon().unstarted(this::serve);
    }

    void start() {
        background.start();
    }

    void stop() {
        stopping = true;
        LockSupport.unpark(background);
    }

    /** Tells the background thread that a send depends on it. */
    void hurry() {
        if (!hurried) {
            hurried = true;
            LockSupport.unpark(background);
        }
    }

    void await(Request request) {
        if (request.isDone()) {
            request.await();
        } else {
            block(request::await);
        }
    }

    void block(Runnable wait) {
        rethrow();
        noteCall();
        blocked.incrementAndGet();
        try {
            wait.run();
        } finally {
            blocked.decrementAndGet();
        }
    }

    /** Returns {@code found}. MPJ Express waits for any of several requests by testing them without a pause. */
    @SuppressWarnings("ThreadPriorityCheck") // Only the speed of ranks that share a core depends on the yield.
    boolean polled(boolean found) {
        if (!found) {
            rethrow();
            if (noteCall() % POLLS_PER_YIELD == 0) {
                Thread.yield();
            }
        }
        return found;
    }

    /** Only a change matters, so a lost count does not. */
    private int noteCall() {
        int count = calls.getPlain() + 1;
        calls.setOpaque(count);
        return count;
    }

    private void rethrow() {
        RuntimeException error = unheard;
        if (error != null) {
            throw error;
        }
    }

    void remember(Transfer transfer) {
        tested.add(transfer);
    }

    void forget(Transfer transfer) {
        tested.remove(transfer);
    }

    /** Serves {@code mpjdev.Request.iwaitany}, which tests its requests and then asks for one that has ended since. */
    Transfer awaitTested() {
        AtomicReference<@Nullable Transfer> ended = new AtomicReference<>();
        block(() -> mpi.progressUntil(() -> ended.updateAndGet(found -> found != null ? found : takeEnded()) != null));
        return Objects.requireNonNull(ended.get());
    }

    private @Nullable Transfer takeEnded() {
        synchronized (tested) {
            for (Iterator<Transfer> each = tested.iterator(); each.hasNext(); ) {
                Transfer transfer = each.next();
                if (transfer.isDone()) {
                    each.remove();
                    return transfer;
                }
            }
            return null;
        }
    }

    /** Keeps out of the way while the program makes progress itself. */
    private void serve() {
        long nap = MAX_NAP_NANOS;
        int seen = 0;
        try {
            while (!stopping) {
                int before = seen;
                seen = calls.getOpaque();
                boolean absent = seen == before && blocked.get() == 0;
                if (absent && mpi.progress()) {
                    nap = MIN_NAP_NANOS;
                    continue;
                }
                LockSupport.parkNanos(nap);
                nap = hurried ? MIN_NAP_NANOS : Math.min(2 * nap, MAX_NAP_NANOS);
                hurried = false;
            }
        } catch (RuntimeException e) {
            unheard = e; // If the core has just closed, no call is left to hear of it.
        }
    }
}
