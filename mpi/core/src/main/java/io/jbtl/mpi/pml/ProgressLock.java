package io.jbtl.mpi.pml;

import io.jbtl.mpi.Threading;
import io.jbtl.mpi.internal.DiagnosisOptions;
import io.jbtl.spi.Context;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time into the engine. The lock itself is the guard of the engine's {@link Context}, which costs no atomic
 * instruction while one thread makes all calls, and which the layer's own calls then find held. This class adds what the guard lacks: a
 * thread that finds another inside waits for its turn, and the holder learns that somebody does.
 */
public final class ProgressLock {
    /** How often a thread that is next in line tries with only a pause in between, and how often before it parks. */
    private static final int SPINS = 32;

    private static final int YIELDS = 64;
    private static final long PARK_NANOS = 50_000;

    final WaitingThreads waiting;

    private final ProgressEngine engine;
    private final Context context;
    private final boolean single;

    /** The threads that wait for their turn. Only the one that has this lock tries the context. It is fair, so that no thread starves. */
    private final ReentrantLock line = new ReentrantLock(true);

    /** How many threads are in that line, and one more once the engine has closed. */
    private final AtomicInteger arriving = new AtomicInteger();

    private volatile @Nullable Thread next;

    /** Whether the engine has closed. The context may then be gone, so the line's lock stands in for it. */
    private volatile boolean closed;

    ProgressLock(ProgressEngine engine, Context context, Threading threading) {
        this.engine = engine;
        this.context = context;
        this.single = threading == Threading.SINGLE;
        this.waiting = new WaitingThreads(engine, this);
    }

    /** Returns whether a thread other than the one that started an operation may carry it on. */
    public boolean isShared() {
        return !single;
    }

    /** Returns whether another thread waits for the lock. */
    boolean isWanted() {
        return arriving.get() != 0;
    }

    /** Returns the threads that are in blocking calls, the caller included. */
    Set<Thread> waitingThreads() {
        return waiting.threads();
    }

    public void enter() {
        if (arriving.get() != 0 || !tryHold()) {
            enterBehindOthers();
        }
        if (DiagnosisOptions.ANY) {
            engine.observer.entered();
        }
    }

    public void exit() {
        if (DiagnosisOptions.ANY) {
            engine.observer.leaving();
        }
        if (engine.pendingWork > engine.background.wakeAbove) {
            engine.background.wake();
        }
        release();
    }

    private boolean tryHold() {
        try {
            return context.tryHold();
        } catch (IllegalStateException refused) {
            if (engine.closer == null || engine.closer.equals(Thread.currentThread())) {
                throw refused;
            }
            return false; // Another thread has closed the layer, and is about to say that the engine has closed.
        }
    }

    private void enterBehindOthers() {
        // The try also throws for a callback, whose thread would otherwise wait for itself.
        if (!closed && tryHold()) {
            context.endHold();
        } else if (single && !closed) {
            throw new IllegalStateException("this Mpi is in another call: several threads need Threading.MULTIPLE");
        }
        acquire();
    }

    /** Takes the lock after the threads that are in line already. */
    @SuppressWarnings({"LockNotBeforeTry", "ThreadPriorityCheck"
    }) // Once the engine has closed, the caller's exit unlocks it.
    void acquire() {
        arriving.incrementAndGet();
        line.lock();
        next = Thread.currentThread();
        boolean held = false;
        try {
            for (int tries = 0; !closed; tries++) {
                held = tryHold();
                if (held) {
                    break;
                }
                context.wakeUp();
                if (tries < SPINS) {
                    Thread.onSpinWait();
                } else if (tries < YIELDS) {
                    Thread.yield();
                } else {
                    LockSupport.parkNanos(PARK_NANOS);
                }
            }
        } finally {
            next = null;
            arriving.decrementAndGet();
            if (held || !closed) {
                line.unlock();
            }
        }
    }

    void release() {
        context.endHold();
        if (arriving.get() != 0) {
            if (line.isHeldByCurrentThread()) {
                line.unlock();
            } else {
                LockSupport.unpark(next);
            }
        }
    }

    /** Takes the lock for the background thread, if no thread of the program is in a call. */
    boolean tryBorrow() {
        if (arriving.get() != 0 || !tryHold()) {
            return false;
        } else if (waiting.isLed() || closed) {
            release();
            return false;
        }
        return true;
    }

    /** Called as the last act of the thread that has closed the engine. */
    void close() {
        arriving.incrementAndGet();
        closed = true;
    }
}
