package io.jbtl.mpi.pml;

import io.jbtl.mpi.Threading;
import io.jbtl.spi.Context;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread that makes progress while the program computes and operations are pending. It starts when a call first returns with one, and
 * acts only when the program has made no progress of its own between two looks, so it costs a rank that is inside MPI nothing. With
 * {@code Threading.SINGLE} there is none.
 */
final class BackgroundProgress implements Runnable {
    /** The sleep while data moves, since a full transport has room again that soon. */
    private static final long BUSY_SLEEP_NANOS = 100_000;

    private static final long MAX_SLEEP_NANOS = 8_000_000;

    /** After this many looks with nothing pending, the thread parks until it is woken. Waking it costs the caller a system call. */
    private static final int IDLE_LOOKS = 100;

    /** A call that returns with more pending operations than this must {@link #wake} the thread. The progress lock guards it. */
    int wakeAbove;

    private final ProgressEngine engine;
    private final Context context;
    private @Nullable Thread thread;
    private volatile boolean stopping;

    /** The requests that have a pending future. The progress lock guards it. */
    final Set<AbstractRequest> withFutures = new HashSet<>();

    /** Whether there are any, for the thread, which reads it without the lock. The program may be waiting for those, so it then sleeps only briefly. */
    private volatile boolean anyFutures;

    BackgroundProgress(ProgressEngine engine, Context context, Threading threading) {
        this.engine = engine;
        this.context = context;
        wakeAbove = threading == Threading.SINGLE ? Integer.MAX_VALUE : 0;
    }

    void wake() {
        wakeAbove = Integer.MAX_VALUE;
        if (thread == null) {
            thread = new Thread(this, "jbtl-mpi-progress");
            thread.setDaemon(true);
            thread.start();
        } else {
            LockSupport.unpark(thread);
        }
    }

    void futureBegan(AbstractRequest request) {
        withFutures.add(request);
        if (!anyFutures) {
            anyFutures = true;
            LockSupport.unpark(thread);
        }
    }

    void futureEnded(AbstractRequest request) {
        withFutures.remove(request);
        anyFutures = !withFutures.isEmpty();
    }

    void stop() {
        wakeAbove = Integer.MAX_VALUE;
        stopping = true;
        LockSupport.unpark(thread);
    }

    /** It reads the engine's two counts without the lock. A stale value only makes it look once more. */
    @Override
    public void run() {
        long sleep = MAX_SLEEP_NANOS / 8;
        int idleLooks = 0;
        int rounds = engine.rounds();
        try {
            while (!stopping) {
                LockSupport.parkNanos(sleep);
                sleep = anyFutures ? BUSY_SLEEP_NANOS : Math.min(2 * sleep, MAX_SLEEP_NANOS);
                idleLooks = engine.pendingWork == 0 ? idleLooks + 1 : 0;
                if (idleLooks == 0 && engine.rounds() == rounds && work()) {
                    sleep = BUSY_SLEEP_NANOS;
                } else if (idleLooks > IDLE_LOOKS && engine.rounds() == rounds && retire()) {
                    LockSupport.park();
                    idleLooks = 0;
                }
                rounds = engine.rounds();
            }
        } catch (IllegalStateException layerClosed) {
            // The program has closed its layer, and not the core.
        }
    }

    /** Makes progress until nothing happens or the program wants in, and returns whether anything happened. */
    private boolean work() {
        if (!engine.lock.tryBorrow()) {
            return false;
        }
        boolean worked = false;
        Throwable fault = null;
        // The program's next round of progress must throw a fault. Until then, this thread meets it first in each of
        // its turns.
        for (int faults = 0; faults < 2 && !stopping && !engine.lock.isWanted(); ) {
            try {
                if (!engine.progress(false)) {
                    break;
                }
                worked = true;
            } catch (RuntimeException | Error e) {
                if (faults++ == 0) {
                    fault = e;
                } else {
                    engine.deferThrow(e);
                }
            }
        }
        if (fault != null) {
            engine.deferThrow(fault);
        }
        leave();
        return worked;
    }

    /** Asks to be woken by the next operation that is left pending, and returns whether there is none now. */
    private boolean retire() {
        if (!engine.lock.tryBorrow()) {
            return false;
        }
        boolean idle = engine.pendingWork == 0 && !stopping;
        wakeAbove = idle ? 0 : wakeAbove;
        leave();
        return idle;
    }

    private void leave() {
        engine.lock.release();
        context.letGo();
    }
}
