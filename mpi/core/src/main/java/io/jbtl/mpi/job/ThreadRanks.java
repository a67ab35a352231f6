package io.jbtl.mpi.job;

import io.jbtl.bootstrap.threads.RankLayout;
import io.jbtl.bootstrap.threads.ThreadJob;
import io.jbtl.mpi.RankFailedException;
import io.jbtl.mpi.diagnosis.JobStateReport;
import io.jbtl.mpi.diagnosis.RankGroup;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.CallingRank;
import io.jbtl.spi.provider.Bootstrap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Runs one job on new threads of this JVM. Whatever a rank opens on its thread, the core or a package {@code mpi}, joins that job, and is closed at its end. */
public final class ThreadRanks<T extends @Nullable Object> {
    public static final Duration NO_TIMEOUT = Duration.ofNanos(Long.MAX_VALUE);

    private static final int MAX_RANKS = 1024;

    /** After a failure the ranks get this long to end. One that computes and ignores the interrupt is left behind. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final Params params;
    private final ThreadJob job;
    private final List<Rank> ranks = new ArrayList<>();
    private final List<T> results;
    private final AtomicInteger running;

    /** It ends when all ranks have returned, or one has failed. */
    private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    public ThreadRanks(int size, Params params) {
        if (size < 1 || size > MAX_RANKS) {
            throw new IllegalArgumentException(
                    "a job within one JVM has from 1 to " + MAX_RANKS + " ranks, not " + size);
        }
        this.params = params;
        job = new ThreadJob(null, new RankLayout(size, size), this::abort);
        results = Collections.synchronizedList(new ArrayList<>(Collections.nCopies(size, null)));
        running = new AtomicInteger(size);
    }

    private void abort(int rank, int status, String reason) {
        var abort = new BtlException("it aborted the job with the status " + status + ": " + reason);
        outcome.completeExceptionally(new RankFailedException(rank, abort));
        throw abort;
    }

    /**
     * Returns each rank's result. It may be called once.
     *
     * @param loaders gives the context class loader of each rank's thread
     * @throws BtlException for a rank that has failed; or after the timeout, with what each rank is doing
     */
    public List<T> run(
            IntFunction<@Nullable ClassLoader> loaders, Duration timeout, ScopedValue.CallableOp<T, Throwable> body) {
        try {
            for (int number = 0; number < results.size(); number++) {
                ranks.add(new Rank(number, loaders.apply(number), body));
                ranks.getLast().thread.start();
            }
            var _ = outcome.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
            return Collections.unmodifiableList(new ArrayList<>(results));
        } catch (ExecutionException e) {
            throw (RankFailedException) Objects.requireNonNull(e.getCause()).fillInStackTrace();
        } catch (TimeoutException e) {
            var states = new TreeMap<Integer, List<String>>();
            ranks.forEach(rank -> states.put(
                    rank.number, rank.thread.isAlive() ? rank.group.describe(rank.thread) : List.of("has ended")));
            throw new BtlException("the job has reached its timeout." + JobStateReport.of(states));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BtlException("the job was ended, because the thread that waited for it was interrupted", e);
        } finally {
            if (running.get() > 0) {
                endRanks();
            }
        }
    }

    /** Closing a core may wait for the others' closing, so each gets a thread. */
    private void endRanks() {
        List<Thread> threads = new ArrayList<>();
        for (Rank rank : ranks) {
            job.markEnded(rank.number);
            rank.thread.interrupt();
            threads.add(rank.thread);
            threads.add(
                    Thread.ofPlatform().daemon().name("jbtl-end-rank").start(() -> rank.close(rank.group::closeCore)));
        }
        boolean interrupted = Thread.interrupted();
        long deadline = System.nanoTime() + GRACE.toNanos();
        for (Thread thread : threads) {
            try {
                var _ = thread.join(Duration.ofNanos(deadline - System.nanoTime()));
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Rank implements CallingRank.Rank {
        final int number;
        final RankGroup group = new RankGroup();
        final Thread thread;
        private final List<Btl> layers = new CopyOnWriteArrayList<>();

        Rank(int number, @Nullable ClassLoader loader, ScopedValue.CallableOp<T, Throwable> body) {
            this.number = number;
            thread = new Thread(group, () -> run(body), "rank " + number);
            thread.setDaemon(true);
            if (loader != null) {
                thread.setContextClassLoader(loader);
            }
        }

        private void run(ScopedValue.CallableOp<T, Throwable> body) {
            try {
                results.set(number, ScopedValue.where(CallingRank.CHOSEN, this).call(body));
            } catch (Throwable thrown) {
                // This comes before the close, by which the others fail too.
                outcome.completeExceptionally(new RankFailedException(number, thrown));
            }
            job.markEnded(number);
            close(group::closeCore);
            layers.forEach(layer -> close(layer::close));
            if (running.decrementAndGet() == 0) {
                outcome.complete(true);
            }
        }

        void close(Runnable step) {
            try {
                step.run();
            } catch (RuntimeException | Error e) {
                outcome.completeExceptionally(new RankFailedException(number, e));
            }
        }

        @Override
        public Bootstrap bootstrap() {
            return job.bootstrapOf(number);
        }

        @Override
        public Params params() {
            return params;
        }

        @Override
        public void opened(Btl layer) {
            layers.add(layer);
        }

        @Override
        public void closed(Btl layer) {
            layers.remove(layer);
        }
    }
}
