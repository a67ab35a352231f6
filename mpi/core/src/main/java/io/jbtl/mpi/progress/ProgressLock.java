package io.jbtl.mpi.progress;

import io.jbtl.mpi.Threading;
import io.jbtl.mpi.diagnosis.DiagnosisOptions;
import io.jbtl.spi.Context;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time into the engine, and lets that thread wait for progress.
 *
 * <p>Most programs call from one thread, and should not pay for an atomic instruction in each call. So the lock is
 * biased, as a {@link Context}'s guard is: the favoured thread announces itself with a plain store. Any other thread
 * takes a mutex and revokes the bias, and from then on all threads take the mutex, until one of them has been alone for
 * long. With {@link Threading#SINGLE} there is no mutex, and the bias serves whichever thread calls.
 */
@SuppressWarnings("ReferenceEquality") // A thread is its identity.
public final class ProgressLock {
    /** A revocation stops a thread for some microseconds, so the bias returns only after this many lone calls. */
    private static final int LONE_CALLS_AFTER_REVOCATION = 10_000;

    private static final long REVOCATION_POLL_NANOS = 20_000;

    /** One thread's right to enter without the mutex. Each thread gets its own, so a late store harms no other. */
    private static final class Bias {
        final @Nullable Thread thread;
        boolean inside;
        volatile boolean revoked;

        Bias(@Nullable Thread thread) {
            this.thread = thread;
        }
    }

    private final ProgressEngine engine;
    private final Context context;
    private final boolean single;
    private final boolean mayBias;

    /** Fair, so that a leader which lets go cannot take it straight back. */
    private final ReentrantLock mutex = new ReentrantLock(true);

    private final WaitingThreads waiting;
    private Bias bias = new Bias(null);

    /** Whether the holder has the mutex, and not the bias. */
    private boolean locked;

    private @Nullable Thread lastCaller;
    private int loneCalls;
    private int loneCallsForBias = 1;

    ProgressLock(ProgressEngine engine, Context context, Threading threading, boolean mayBias) {
        this.engine = engine;
        this.context = context;
        this.single = threading == Threading.SINGLE;
        this.mayBias = mayBias;
        this.waiting = new WaitingThreads(engine, context, mutex);
        bias.revoked = !single;
    }

    /** Returns whether a thread other than the one that started an operation may carry it on. */
    public boolean isShared() {
        return !single;
    }

    /** Returns whether the holder may keep the lock through a wait, because no other thread has asked for it. */
    public boolean isUncontended() {
        return !bias.revoked;
    }

    public void enter() {
        Bias favoured = bias;
        if (!favoured.inside && (single || favoured.thread == Thread.currentThread())) {
            favoured.inside = true;
            if (!favoured.revoked) {
                if (DiagnosisOptions.ANY) {
                    engine.observer.entered();
                }
                return;
            }
            favoured.inside = false;
        }
        enterByMutex();
        if (DiagnosisOptions.ANY) {
            engine.observer.entered();
        }
    }

    public void exit() {
        if (DiagnosisOptions.ANY) {
            engine.observer.leaving();
        }

        if (locked) {
            exitByMutex();
        } else {
            VarHandle.releaseFence();
            bias.inside = false;
        }
    }

    private void enterByMutex() {
        if (single) {
            throw new IllegalStateException("this Mpi is in another call: a callback may not use it,"
                    + " and several threads need Threading.MULTIPLE");
        }
        Bias seen = bias;
        if (mutex.isHeldByCurrentThread() || (seen.thread == Thread.currentThread() && seen.inside)) {
            throw new IllegalStateException("a callback may not use the Mpi that runs it");
        }
        waiting.acquire();
        revokeBias();
        locked = true;
    }

    /** Returns once the favoured thread is outside, and cannot enter again without the mutex. */
    private void revokeBias() {
        Bias favoured = bias;
        Thread thread = favoured.thread;
        if (!favoured.revoked && thread != null) {
            favoured.revoked = true;
            loneCallsForBias = LONE_CALLS_AFTER_REVOCATION;
            // Taking a stack trace stops the thread, and that is the fence that its own entry leaves out.
            var _ = thread.getStackTrace();
        }
        while (favoured.inside) {
            context.wakeUp();
            LockSupport.parkNanos(REVOCATION_POLL_NANOS);
        }
        VarHandle.acquireFence();
    }

    private void exitByMutex() {
        Thread caller = Thread.currentThread();
        if (caller != lastCaller) {
            lastCaller = caller;
            loneCalls = 0;
        }
        loneCalls = Math.min(loneCalls + 1, loneCallsForBias);
        if (loneCalls == loneCallsForBias
                && mayBias
                && waiting.isEmpty()
                && !engine.background.isNeeded()
                && !caller.isVirtual()) {
            if (bias.thread != caller) {
                bias = new Bias(caller);
            }
            bias.revoked = false;
        } else if (engine.background.isNeeded()) {
            context.letGo();
        }
        locked = false;
        mutex.unlock();
    }

    /** Makes the holder's next calls take the mutex, so that the background thread can enter between them. */
    void dropBias() {
        bias.revoked = true;
    }

    /** Runs {@code action} under the lock, unless that would mean waiting or revoking. Returns what it returns. */
    boolean tryBorrow(BooleanSupplier action) {
        if (!mutex.tryLock()) {
            return false;
        }
        try {
            if (!bias.revoked || bias.inside || !waiting.isEmpty()) {
                return false;
            }
            VarHandle.acquireFence();
            return action.getAsBoolean();
        } finally {
            mutex.unlock();
        }
    }

    /** Makes progress, or lets another thread make it, until {@code goal} holds. The caller holds the lock. */
    public void await(BooleanSupplier goal) {
        if (!DiagnosisOptions.CHECK) {
            progressUntil(goal);
            return;
        }
        engine.observer.waiting(goal);
        try {
            progressUntil(goal);
        } finally {
            engine.observer.waiting(null);
        }
    }

    private void progressUntil(BooleanSupplier goal) {
        while (!goal.getAsBoolean()) {
            if (bias.revoked) {
                awaitAmongOthers(goal);
                return;
            }
            engine.progress(true);
        }
    }

    private void awaitAmongOthers(BooleanSupplier goal) {
        if (!locked) {
            VarHandle.releaseFence();
            bias.inside = false;
            enterByMutex();
        }
        locked = false; // The wait lets go of the mutex at times.
        try {
            waiting.await(goal);
        } finally {
            locked = true;
        }
    }
}
