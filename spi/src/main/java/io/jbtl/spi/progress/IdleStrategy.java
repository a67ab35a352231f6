package io.jbtl.spi.progress;

import io.jbtl.spi.provider.Worker;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** What a waiting context does when progress found no work: spin, then yield, then sleep. */
public final class IdleStrategy {
    private static final int SPINS = 2000;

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

    /** Only one worker can be slept on, so the others must be polled. */
    private static final long MAX_SLEEP_AMONG_WORKERS_NANOS = 1_000_000;

    /** The count of rounds once a wait has stopped spinning. */
    private static final int PAUSING = Integer.MAX_VALUE;

    private static final int AWAKE = 0;
    private static final int ASLEEP = 1;
    private static final int WOKEN = 2;

    private final AtomicInteger state = new AtomicInteger(AWAKE);
    private final long awakeNanos;
    private volatile Worker[] workers = {};
    private int rounds;
    private int spins = SPINS;
    private int calmYields;
    private long since;
    private long left;

    public IdleStrategy(Duration idleTime) {
        awakeNanos = idleTime.toNanos();
    }

    public void sleepOn(Worker[] workers) {
        this.workers = workers;
    }

    /** Notes that something happened, so that the next wait starts by spinning. */
    public void reset() {
        rounds = 0;
    }

    boolean isSpinning() {
        return rounds < spins;
    }

    public void idle() {
        int round = rounds;
        if (round < spins) {
            rounds = round + 1;
            Thread.onSpinWait();
        } else {
            pause();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Ranks that share a core must hand it to each other.
    private void pause() {
        long now = System.nanoTime();
        if (rounds != PAUSING || now - left > AWAY_NANOS) {
            rounds = PAUSING;
            since = now;
        }
        if (now - since < awakeNanos) {
            Thread.yield();
            left = System.nanoTime();
            adaptSpinning(left - now);
        } else {
            if (Thread.currentThread().isVirtual()) {
                Thread.yield(); // The sleep holds the carrier, which may be the only one.
            }
            sleep(Math.clamp((now - since) / SLEEP_FRACTION, MIN_SLEEP_NANOS, MAX_SLEEP_NANOS));
            left = System.nanoTime();
        }
    }

    /** Spinning on a shared core only delays the rank that we wait for. */
    private void adaptSpinning(long yieldNanos) {
        if (yieldNanos > SWITCH_NANOS) {
            calmYields = 0;
            spins = 0;
        } else if (spins == 0 && ++calmYields >= CALM_YIELDS) {
            spins = SPINS;
        }
    }

    private void sleep(long nanos) {
        try {
            if (state.compareAndSet(AWAKE, ASLEEP)) {
                Worker[] all = workers;
                all[0].sleep(all.length == 1 ? nanos : Math.min(nanos, MAX_SLEEP_AMONG_WORKERS_NANOS));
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
