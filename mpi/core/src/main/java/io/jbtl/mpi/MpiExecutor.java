package io.jbtl.mpi;

import io.jbtl.mpi.job.WorkerPool;
import java.io.Serializable;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Runs rank 0's tasks on the other members of a team, each on whichever is free.
 *
 * {@snippet :
 * try (MpiExecutor pool = MpiExecutor.open(team)) {
 *     if (pool != null) {
 *         Future<Double> root = pool.submit(() -> Math.sqrt(2));
 *     }
 * }
 * }
 *
 * <p>A task and its result travel as the objects of {@link TeamObjects} do. A task is copied as it is submitted, and one that cannot be is refused with {@link
 * java.util.concurrent.RejectedExecutionException}. What it throws comes back with its stack, as the cause of an {@code ExecutionException}. A task that has
 * begun runs to its end, even if it is cancelled. Any thread may use the pool.
 */
public sealed interface MpiExecutor extends ExecutorService permits WorkerPool {
    /** A task that can travel. Give a lambda this type to put it in a list, or to submit it to a plain {@link ExecutorService}. Any thread may call it. */
    @FunctionalInterface
    interface Task<T extends @Nullable Object> extends Callable<T>, Serializable {}

    /** A {@link Task} with no result. Any thread may call it. */
    @FunctionalInterface
    interface Action extends Runnable, Serializable {}

    /** Does {@link #open(Team, int)} with no retries. */
    static @Nullable MpiExecutor open(Team team) {
        return open(team, 0);
    }

    /**
     * Returns the pool on rank 0. The other members run its tasks until it has been shut down, and then return null. A team of one runs them on a thread. It is
     * collective, and needs {@link Threading#MULTIPLE}.
     *
     * @param retries how often a task whose worker dies is given to another. After that it fails with a {@link io.jbtl.spi.PeerException}. The job outlives a death only
     *     where its launcher allows that, as with {@code --keep-going}
     */
    static @Nullable MpiExecutor open(Team team, int retries) {
        return WorkerPool.open(team, retries);
    }

    /** Is {@link #submit(Callable)}, and makes a lambda serialisable. */
    default <T extends @Nullable Object> Future<T> submit(Task<T> task) {
        return submit((Callable<T>) task);
    }

    /** Is {@link #submit(Runnable)}, and makes a lambda serialisable. */
    default Future<?> submit(Action task) {
        return submit((Runnable) task);
    }

    /** Is {@link #execute(Runnable)}, and makes a lambda serialisable. */
    default void execute(Action task) {
        execute((Runnable) task);
    }
}
