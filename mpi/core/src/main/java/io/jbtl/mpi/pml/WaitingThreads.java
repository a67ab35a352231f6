package io.jbtl.mpi.pml;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait in blocking calls at the same time. One leads: it keeps the progress lock and makes progress for all, and gives
 * way whenever another thread wants in. The others follow: they park until their goal holds or the lead is free. Callers hold the lock.
 */
final class WaitingThreads {
    private static final class Waiter {
        final Thread thread = Thread.currentThread();
        final Semaphore turn = new Semaphore(0);
        final BooleanSupplier goal;

        Waiter(BooleanSupplier goal) {
            this.goal = goal;
        }

        /** Returns false for an interrupt, which it clears. */
        boolean awaitTurn() {
            try {
                turn.acquire();
                return true;
            } catch (InterruptedException e) {
                return false;
            }
        }

        void wake() {
            if (turn.availablePermits() == 0) {
                turn.release();
            }
        }
    }

    private final ProgressEngine engine;
    private final ProgressLock lock;
    private final SequencedSet<Waiter> followers = new LinkedHashSet<>();

    /** The followers that wait for something other than one request, whose goals the leader must poll. */
    private final Set<Waiter> polled = new LinkedHashSet<>();

    /** The leader's goal, or null if nobody leads. Only a tool reads it without the lock. */
    private @Nullable BooleanSupplier leadersGoal;

    /** The leader while it gives way. */
    private @Nullable Thread absentLeader;

    private boolean anyFollower;

    WaitingThreads(ProgressEngine engine, ProgressLock lock) {
        this.engine = engine;
        this.lock = lock;
    }

    boolean isLed() {
        return leadersGoal != null;
    }

    @Nullable
    BooleanSupplier leadersGoal() {
        return leadersGoal;
    }

    /** Makes progress, or lets another thread make it, until {@code goal} holds. */
    void await(BooleanSupplier goal) {
        if (leadersGoal != null && follow(goal)) {
            return;
        }
        leadersGoal = goal;
        boolean heedsInterrupt = !engine.lenient;
        try {
            while (!goal.getAsBoolean()) {
                if (anyFollower || lock.isWanted()) {
                    serveOthers();
                    if (goal.getAsBoolean()) {
                        break;
                    }
                }
                engine.progress(true);
                if (heedsInterrupt && Thread.currentThread().isInterrupted()) {
                    heedsInterrupt = false;
                    interrupt(goal);
                }
            }
        } finally {
            leadersGoal = null;
            if (anyFollower) {
                wakePolled();
                followers.getFirst().wake();
            }
        }
    }

    private void interrupt(BooleanSupplier goal) {
        if (!engine.lenient && goal instanceof Wait wait) {
            wait.interrupt();
        }
    }

    private void serveOthers() {
        wakePolled();
        if (lock.isWanted()) {
            absentLeader = Thread.currentThread();
            lock.release();
            lock.acquire();
            absentLeader = null;
        }
    }

    /** Returns true when the goal holds, or false when nobody leads. */
    private boolean follow(BooleanSupplier goal) {
        Waiter waiter = new Waiter(goal);
        followers.add(waiter);
        anyFollower = true;
        boolean leads = false;
        boolean interrupted = false;
        try {
            if (goal instanceof AbstractRequest request && !request.isDone()) {
                request.listen(waiter::wake);
            } else {
                polled.add(waiter);
            }
            while (!goal.getAsBoolean()) {
                leads = leadersGoal == null;
                if (leads) {
                    break;
                }
                lock.release();
                boolean woken = waiter.awaitTurn();
                lock.acquire();
                if (!woken) {
                    interrupted = true;
                    interrupt(goal);
                }
            }
            return !leads;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            followers.remove(waiter);
            polled.remove(waiter);
            anyFollower = !followers.isEmpty();
            if (anyFollower && leadersGoal == null && !leads) {
                followers.getFirst().wake(); // This thread may have been woken to take the lead.
            }
        }
    }

    private void wakePolled() {
        if (polled.isEmpty()) {
            return;
        }
        for (Waiter waiter : polled) {
            try {
                if (waiter.goal.getAsBoolean()) {
                    waiter.wake();
                }
            } catch (RuntimeException e) {
                waiter.wake(); // Its own thread asks again, and gets the exception.
            }
        }
    }

    /** Returns the goals of all blocking calls. */
    List<BooleanSupplier> goals() {
        List<BooleanSupplier> goals = new ArrayList<>();
        if (leadersGoal != null) {
            goals.add(leadersGoal);
        }
        for (Waiter waiter : followers) {
            goals.add(waiter.goal);
        }
        return goals;
    }

    /** Returns the threads of those calls. */
    Set<Thread> threads() {
        Set<Thread> threads = new HashSet<>();
        if (leadersGoal != null) {
            threads.add(absentLeader != null ? absentLeader : Thread.currentThread());
        }
        for (Waiter waiter : followers) {
            threads.add(waiter.thread);
        }
        return threads;
    }
}
