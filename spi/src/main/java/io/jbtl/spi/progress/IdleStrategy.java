package io.jbtl.spi.progress;

import io.jbtl.spi.provider.Worker;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * What a waiting context does when progress found no work: spin, then yield, then sleep.
 *
 * <p>Spinning is bounded by time, not by rounds: a round of interpreted code takes a hundred times as long as a compiled
 * one, and just then the JIT needs the core that the rank is bound to.
 */
public final class IdleStrategy {
    private static final long SPIN_NANOS = 40_000;

    /** Reading the clock costs as much as a round, so it is read once in this many. */
    private static final int ROUNDS_PER_CLOCK = 32;

    /** A virtual thread keeps its carrier until it blocks, so it gives the carrier up this often, even if no wait is long. */
    private static final long VIRTUAL_SLICE_NANOS = 5_000_000;

    /** A yield that takes longer than this ran another thread. */
    private static final long SWITCH_NANOS = 2_500;

    /** After this many yields in a row that ran nobody, the core counts as ours again. */
    private static final int CALM_YIELDS = 8;

    /** A caller that stays away for longer than this has been working, and so begins a new wait. */
    private static final long AWAY_NANOS = 200_000;

    /** Nothing signals room in a peer's queue, or a direct put, so a sleep adds at most this part to a wait. */
    private static final int SLEEP_FRACTION = 8;

    private static final long MIN_SLEEP_NANOS = 50_000;
    private static final long MAX_SLEEP_NANOS = 10_000_000;

    /** The longest sleep where it holds up others: a second worker, which must be polled, or virtual threads. */
    private static final long MAX_SHARED_SLEEP_NANOS = 1_000_000;

    private static final int AWAKE = 0;
    private static final int ASLEEP = 1;
    private static final int WOKEN = 2;

    private final AtomicInteger state = new AtomicInteger(AWAKE);
    private final long awakeNanos;
    private volatile Worker[] workers = {};

    /** Whether the caller will be back at once, so that workers may poll less. */
    boolean spinning = true;

    /** Whether the clock has been read since the last work, so that {@link #since} is the start of this wait. */
    private boolean waiting;

    /** Whether another thread wants this core, so that spinning would only delay it. */
    private boolean coreShared;

    private int untilClock;
    private int calmYields;
    private long since;
    private long left;
    private long carrierSince;

    public IdleStrategy(Duration idleTime) {
        awakeNanos = idleTime.toNanos();
    }

    public void sleepOn(Worker[] workers) {
        this.workers = workers;
    }

    /** Notes that something happened, so that the next wait starts anew. */
    public void reset() {
        waiting = false;
        spinning = !coreShared;
    }

    /** Ends a round of a wait that did {@code work}. */
    public void idle(int work) {
        if (work != 0) {
            reset();
        } else if (spinning) {
            Thread.onSpinWait();
        } else {
            pause();
        }
        if (--untilClock < 0) {
            checkClock();
        }
    }

    private void checkClock() {
        untilClock = ROUNDS_PER_CLOCK;
        long now = System.nanoTime();
        if (spinning) {
            if (!waiting) {
                waiting = true;
                since = now;
            }
            spinning = now - since < SPIN_NANOS;
            left = now;
        }
        if (Thread.currentThread().isVirtual()) {
            shareCarrier(now);
        }
    }

    /** It parks, because after a yield the scheduler may pick the same thread again while others wait. */
    private void shareCarrier(long now) {
        if (now - carrierSince > VIRTUAL_SLICE_NANOS) {
            LockSupport.parkNanos(1_000);
            carrierSince = System.nanoTime();
            left = carrierSince;
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Ranks that share a core must hand it to each other.
    private void pause() {
        long now = System.nanoTime();
        if (!waiting || now - left > AWAY_NANOS) {
            waiting = true;
            since = now;
        }
        long waited = now - since;
        if (waited < awakeNanos) {
            Thread.yield();
            left = System.nanoTime();
            if (left - now > SWITCH_NANOS) {
                calmYields = 0;
                coreShared = true;
            } else if (coreShared && ++calmYields >= CALM_YIELDS) {
                coreShared = false;
            }
            return;
        }
        boolean virtual = Thread.currentThread().isVirtual();
        if (virtual) {
            shareCarrier(now); // The sleep holds the carrier, which may be the only one.
        }
        long longest = virtual || workers.length > 1 ? MAX_SHARED_SLEEP_NANOS : MAX_SLEEP_NANOS;
        sleep(Math.clamp(waited / SLEEP_FRACTION, MIN_SLEEP_NANOS, longest));
        left = System.nanoTime();
    }

    private void sleep(long nanos) {
        try {
            if (state.compareAndSet(AWAKE, ASLEEP)) {
                workers[0].sleep(nanos);
            }
        } finally {
            if (state.getAndSet(AWAKE) == WOKEN) {
                reset();
            }
        }
    }

    /** Ends the current sleep, or else the next. Any thread may call it. */
    public void wakeUp() {
        // What the caller has published must be visible before we trust that an earlier wake-up is still pending.
        VarHandle.fullFence();
        if (state.get() != WOKEN && state.getAndSet(WOKEN) == ASLEEP) {
            workers[0].wakeUp();
        }
    }
}
