package io.jbtl.mpi.job;

import io.jbtl.mpi.MpiExecutor;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.comm.Communicator;
import io.jbtl.mpi.object.ObjectFormat;
import io.jbtl.mpi.object.ObjectMessages;
import io.jbtl.spi.PeerException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The one kind of {@link MpiExecutor}. It has a local thread for each {@link Worker}. Such a thread takes a task and a free worker, and waits for the answer. */
public final class WorkerPool extends AbstractExecutorService implements MpiExecutor {
    /** Its run is the exchange with a worker. */
    private static final class RemoteTask<T extends @Nullable Object> extends FutureTask<T> {
        RemoteTask(Callable<T> exchange) {
            super(exchange);
        }
    }

    private final Team team;
    private final int retries;
    private final ObjectFormat format = new ObjectFormat(null);
    private final ThreadPoolExecutor threads;

    /** A team of one has its worker on a thread, which holds this while it runs. */
    private final Semaphore ownWorker = new Semaphore(1);

    // The monitor of the first guards these three.
    private final Deque<Integer> free = new ArrayDeque<>();
    private int living;
    private @Nullable PeerException lastDeath;

    private WorkerPool(Team team, int retries) {
        this.team = team;
        this.retries = retries;
        for (int rank = Math.min(1, team.size() - 1); rank < team.size(); rank++) {
            free.add(rank);
        }
        living = free.size();
        threads =
                new ThreadPoolExecutor(
                        living,
                        living,
                        0,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        Thread.ofPlatform().daemon().name("mpi-executor-", 1).factory()) {
                    @Override
                    protected void terminated() {
                        dismissWorkers();
                    }
                };
    }

    public static @Nullable MpiExecutor open(Team parent, int retries) {
        if (retries < 0) {
            throw new IllegalArgumentException("retries is 0 or more, not " + retries);
        } else if (!((Communicator) parent).context().engine.lock.isShared()) {
            throw new IllegalStateException("a pool has threads of its own, and so needs Threading.MULTIPLE");
        }
        Team team = ((Communicator) parent).privateDuplicate();
        var worker = new Worker(team, new ObjectFormat(null));
        if (team.rank() != 0) {
            try (team) {
                worker.run();
            }
            return null;
        }
        var pool = new WorkerPool(team, retries);
        if (team.size() == 1) {
            pool.startOwn(worker);
        }
        return pool;
    }

    private void startOwn(Worker worker) {
        ownWorker.acquireUninterruptibly();
        Thread.ofPlatform().daemon().name("mpi-worker").start(() -> {
            try {
                worker.run();
            } finally {
                ownWorker.release();
            }
        });
    }

    private void dismissWorkers() {
        List<Integer> idle;
        synchronized (free) {
            idle = List.copyOf(free);
        }
        for (int worker : idle) {
            try {
                team.ssend(Span.empty(), worker, Worker.TASK);
            } catch (PeerException dead) {
                // It had no task.
            }
        }
        // The program may close its layer next, and no thread may be in a call then.
        ownWorker.acquireUninterruptibly();
        team.close();
    }

    private int takeWorker() throws InterruptedException {
        synchronized (free) {
            while (free.isEmpty()) {
                if (living == 0) {
                    throw Objects.requireNonNull(lastDeath);
                }
                free.wait();
            }
            return free.pop();
        }
    }

    /** {@code death} is null for a worker that lives. */
    private void giveBack(int worker, @Nullable PeerException death) {
        synchronized (free) {
            if (death == null) {
                free.add(worker);
            } else {
                living--;
                lastDeath = death;
            }
            free.notifyAll();
        }
    }

    private @Nullable Object runRemotely(Span task) throws Exception {
        Span answer = null;
        for (int deaths = 0; answer == null; ) {
            int worker = takeWorker();
            PeerException death = null;
            boolean sent = false;
            try {
                team.send(task, worker, Worker.TASK);
                sent = true;
                answer = ObjectMessages.receiveParcel(team, worker, Worker.ANSWER, Status.create());
            } catch (PeerException e) {
                death = e;
                // A task that never left has not run, and may go elsewhere in any case.
                if (sent && deaths++ == retries) {
                    throw e;
                }
            } finally {
                giveBack(worker, death);
            }
        }
        Object result = format.read(answer, Object.class);
        if (!(result instanceof Worker.Thrown(Throwable cause))) {
            return result;
        } else if (cause instanceof Error error) {
            throw error;
        }
        throw cause instanceof Exception exception ? exception : new RuntimeException(cause);
    }

    private Span write(Object task) {
        try {
            return format.write(Objects.requireNonNull(task, "task"));
        } catch (IllegalArgumentException e) {
            throw new RejectedExecutionException(
                    e.getMessage()
                            + ". A task, and all that it captures, must be Serializable: give a lambda the type MpiExecutor.Task",
                    e);
        }
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is the result of a copy of this very task.
    protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> task) {
        Span parcel = write(task);
        return new RemoteTask<>(() -> (T) runRemotely(parcel));
    }

    @Override
    protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable task, T result) {
        Span parcel = write(task);
        return new RemoteTask<>(() -> {
            var _ = runRemotely(parcel);
            return result;
        });
    }

    /** The base class and {@link ExecutorCompletionService} come here too, with what {@link #newTaskFor} has made. */
    @Override
    public void execute(Runnable task) {
        if (task instanceof RemoteTask || task.getClass().getEnclosingClass() == ExecutorCompletionService.class) {
            threads.execute(task);
            return;
        }
        Span parcel = write(task);
        threads.execute(() -> {
            try {
                var _ = runRemotely(parcel);
            } catch (Exception e) {
                Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
            }
        });
    }

    @Override
    public void shutdown() {
        threads.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return threads.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
        return threads.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return threads.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return threads.awaitTermination(timeout, unit);
    }
}
