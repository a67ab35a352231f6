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
final class DeviceProgress {
    private static final long MIN_SLEEP_NANOS = 100_000;
    private static final long MAX_SLEEP_NANOS = 8_000_000;
    private static final int POLLS_PER_YIELD = 8;

    private final Mpi mpi;
    private final Thread background;
    private final AtomicInteger blocked = new AtomicInteger();
    private final AtomicInteger calls = new AtomicInteger();

    /** The requests that a test found pending. Weak, because a program need never wait for one. */
    private final Set<DeviceRequest> tested =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private volatile @Nullable RuntimeException backgroundFailure;
    private volatile boolean sendPending;
    private volatile boolean stopping;

    DeviceProgress(Mpi mpi) {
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
    void wakeForSend() {
        if (!sendPending) {
            sendPending = true;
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
        RuntimeException error = backgroundFailure;
        if (error != null) {
            throw error;
        }
    }

    void remember(DeviceRequest transfer) {
        tested.add(transfer);
    }

    void forget(DeviceRequest transfer) {
        tested.remove(transfer);
    }

    /** Serves {@code mpjdev.Request.iwaitany}, which tests its requests and then asks for one that has ended since. */
    DeviceRequest awaitTested() {
        AtomicReference<@Nullable DeviceRequest> ended = new AtomicReference<>();
        block(() -> mpi.progressUntil(() -> ended.updateAndGet(found -> found != null ? found : takeEnded()) != null));
        return Objects.requireNonNull(ended.get());
    }

    private @Nullable DeviceRequest takeEnded() {
        synchronized (tested) {
            for (Iterator<DeviceRequest> each = tested.iterator(); each.hasNext(); ) {
                DeviceRequest transfer = each.next();
                if (transfer.isDone()) {
                    each.remove();
                    return transfer;
                }
            }
            return null;
        }
    }

    /** The background thread: makes progress only while the program makes no MPI call. */
    private void serve() {
        long sleep = MAX_SLEEP_NANOS;
        int seen = 0;
        try {
            while (!stopping) {
                int before = seen;
                seen = calls.getOpaque();
                boolean programIsComputing = seen == before && blocked.get() == 0;
                if (programIsComputing && mpi.progress()) {
                    sleep = MIN_SLEEP_NANOS;
                    continue;
                }
                LockSupport.parkNanos(sleep);
                sleep = sendPending ? MIN_SLEEP_NANOS : Math.min(2 * sleep, MAX_SLEEP_NANOS);
                sendPending = false;
            }
        } catch (RuntimeException e) {
            backgroundFailure = e; // The program's next call throws it.
        }
    }
}
