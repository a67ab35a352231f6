package io.jbtl.mpi.progress;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that makes progress while the program computes, for as long as some operation has asked for that. It starts
 * on first need, and stays out of the way while the program's own calls make progress. With {@code Threading.SINGLE}
 * there is none. Callers hold the progress lock.
 */
public final class BackgroundProgress {
    private static final long MIN_SLEEP_NANOS = 100_000;
    private static final long MAX_SLEEP_NANOS = 8_000_000;

    /** After this many sleeps without need, the thread parks until it is woken. Waking it costs the caller a system call. */
    private static final int IDLE_SLEEPS = 100;

    private final ProgressEngine engine;

    private @Nullable Thread thread;
    private int users;
    private int roundsSeen;
    private volatile boolean needed;
    private volatile boolean parked;
    private volatile boolean stopping;

    BackgroundProgress(ProgressEngine engine) {
        this.engine = engine;
    }

    /** Asks for progress in the background until the matching {@link #release}. */
    public void retain() {
        if (users++ != 0 || !engine.lock.isShared()) {
            return;
        }
        needed = true;
        engine.lock.dropBias();
        if (thread == null) {
            thread = new Thread(new Loop(), "jbtl-mpi-progress");
            thread.setDaemon(true);
            thread.start();
        } else if (parked) {
            LockSupport.unpark(thread);
        }
    }

    public void release() {
        if (--users == 0) {
            needed = false;
        }
    }

    boolean isNeeded() {
        return needed;
    }

    void stop() {
        stopping = true;
        LockSupport.unpark(thread);
    }

    private final class Loop implements Runnable, BooleanSupplier {
        @Override
        public void run() {
            long sleep = MIN_SLEEP_NANOS;
            int idleSleeps = 0;
            while (!stopping) {
                if (needed && engine.lock.tryBorrow(this)) {
                    sleep = MIN_SLEEP_NANOS;
                    continue;
                }
                idleSleeps = needed ? 0 : idleSleeps + 1;
                parked = idleSleeps > IDLE_SLEEPS;
                if (parked && !needed) {
                    LockSupport.park();
                    sleep = MIN_SLEEP_NANOS;
                } else {
                    LockSupport.parkNanos(sleep);
                    sleep = Math.min(2 * sleep, MAX_SLEEP_NANOS);
                }
            }
        }

        /** Makes one round of progress, unless the program has made one since the last look. */
        @Override
        public boolean getAsBoolean() {
            boolean worked = engine.rounds() == roundsSeen && !stopping && engine.progressUnattended();
            roundsSeen = engine.rounds();
            return worked;
        }
    }
}
