package io.jbtl.mpi.progress;

import io.jbtl.mpi.request.AbstractRequest;
import io.jbtl.spi.Context;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * The threads that wait in blocking calls at the same time. One leads: it keeps the mutex and makes progress for all,
 * and gives way whenever another thread wants in. The others follow: they park until their goal holds or the lead is
 * free.
 */
final class WaitingThreads {
    private final ProgressEngine engine;
    private final Context context;
    private final ReentrantLock mutex;
    private final AtomicInteger arriving = new AtomicInteger();
    private final Set<Condition> followers = new LinkedHashSet<>();

    /** The followers that wait for something other than one request, whose goals the leader must poll. */
    private final Map<Condition, BooleanSupplier> watchers = new LinkedHashMap<>();

    private boolean led;

    WaitingThreads(ProgressEngine engine, Context context, ReentrantLock mutex) {
        this.engine = engine;
        this.context = context;
        this.mutex = mutex;
    }

    /** Takes the mutex, and wakes a leader that sleeps while it holds it. */
    @SuppressWarnings("LockNotBeforeTry") // The caller's exit releases it.
    void acquire() {
        if (!mutex.tryLock()) {
            arriving.incrementAndGet();
            context.wakeUp();
            mutex.lock();
            arriving.decrementAndGet();
        }
    }

    /** Returns whether no thread leads or follows. The caller holds the mutex. */
    boolean isEmpty() {
        return !led && followers.isEmpty();
    }

    /** Waits until {@code goal} holds. The caller holds the mutex. */
    void await(BooleanSupplier goal) {
        try {
            if (led) {
                follow(mutex.newCondition(), goal);
            }
            if (!led) {
                lead(goal);
            }
        } finally {
            if (!led && !followers.isEmpty()) {
                followers.iterator().next().signal();
            }
        }
    }

    /** Returns when the goal holds, or nobody leads. */
    private void follow(Condition turn, BooleanSupplier goal) {
        followers.add(turn);
        try {
            if (goal instanceof AbstractRequest request && !request.isDone()) {
                request.listen(turn::signal);
            } else {
                watchers.put(turn, goal);
            }
            while (led && !goal.getAsBoolean()) {
                turn.awaitUninterruptibly();
            }
        } finally {
            followers.remove(turn);
            watchers.remove(turn);
        }
    }

    private void lead(BooleanSupplier goal) {
        led = true;
        try {
            while (!goal.getAsBoolean()) {
                engine.progress(true);
                wakeWatchers();
                if (arriving.get() != 0 || mutex.hasQueuedThreads()) {
                    giveWay();
                }
            }
        } finally {
            led = false;
            wakeWatchers();
        }
    }

    private void wakeWatchers() {
        if (!watchers.isEmpty()) {
            watchers.forEach(WaitingThreads::wakeIfReached);
        }
    }

    private static void wakeIfReached(Condition turn, BooleanSupplier goal) {
        try {
            if (goal.getAsBoolean()) {
                turn.signal();
            }
        } catch (RuntimeException e) {
            turn.signal(); // Its own thread asks again, and gets the exception.
        }
    }

    @SuppressWarnings("LockNotBeforeTry") // The caller's exit releases it.
    private void giveWay() {
        mutex.unlock();
        mutex.lock();
    }
}
