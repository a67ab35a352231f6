package io.jbtl.mpi.progress;

import io.jbtl.mpi.Threading;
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
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time into the engine, and makes threads wait. With many threads, one waiter leads: it keeps the
 * lock and makes progress for all, and gives way whenever another wants in. The others park.
 */
public final class ProgressLock {
    private final ProgressEngine engine;
    private final Context context;

    /** Fair, so that a leader which lets go cannot take it straight back. Null for a single thread. */
    private final @Nullable ReentrantLock lock;

    private final AtomicInteger arriving = new AtomicInteger();
    private final Set<Condition> followers = new LinkedHashSet<>();

    /** The followers that wait for something other than one operation, and so must be asked. */
    private final Map<Condition, BooleanSupplier> watchers = new LinkedHashMap<>();

    private boolean inside;
    private boolean led;

    public ProgressLock(ProgressEngine engine, Context context, Threading threading) {
        this.engine = engine;
        this.context = context;
        this.lock = threading == Threading.MULTIPLE ? new ReentrantLock(true) : null;
    }

    public boolean isShared() {
        return lock != null;
    }

    public void enter() {
        if (lock != null) {
            acquire(lock);
        } else if (inside) {
            throw new IllegalStateException("this Mpi is in another call: a callback may not use it,"
                    + " and several threads need Threading.MULTIPLE");
        } else {
            inside = true;
        }
    }

    private void acquire(ReentrantLock shared) {
        if (shared.isHeldByCurrentThread()) {
            throw new IllegalStateException("a callback may not use the Mpi that runs it");
        }
        if (!shared.tryLock()) {
            arriving.incrementAndGet();
            context.wakeUp();
            shared.lock();
            arriving.decrementAndGet();
        }
    }

    public void exit() {
        if (lock != null) {
            lock.unlock();
        } else {
            inside = false;
        }
    }

    /** Makes progress, or lets another thread make it, until {@code goal} holds. The caller is inside. */
    public void await(BooleanSupplier goal) {
        if (lock != null) {
            awaitAmongOthers(lock, goal);
            return;
        }
        while (!goal.getAsBoolean()) {
            engine.progress(true);
        }
    }

    private void awaitAmongOthers(ReentrantLock shared, BooleanSupplier goal) {
        try {
            if (led) {
                follow(shared.newCondition(), goal);
            }
            if (!led) {
                lead(shared, goal);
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
            if (goal instanceof AbstractRequest operation) {
                operation.listen(turn::signal);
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

    private void lead(ReentrantLock shared, BooleanSupplier goal) {
        led = true;
        try {
            while (!goal.getAsBoolean()) {
                engine.progress(true);
                if (!watchers.isEmpty()) {
                    watchers.forEach(ProgressLock::wakeIfReached);
                }
                if (arriving.get() != 0 || shared.hasQueuedThreads()) {
                    giveWay(shared);
                }
            }
        } finally {
            led = false;
            if (!watchers.isEmpty()) {
                watchers.forEach(ProgressLock::wakeIfReached);
            }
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
    private static void giveWay(ReentrantLock shared) {
        shared.unlock();
        shared.lock();
    }
}
