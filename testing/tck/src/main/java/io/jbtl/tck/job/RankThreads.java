package io.jbtl.tck.job;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs a task on one thread for each rank, within a deadline, and gathers what goes wrong. */
public final class RankThreads {
    /** How long the other ranks get to end by themselves, and so to add their side, once one has failed. */
    private static final long GRACE_MILLIS = 500;

    private static final int MAX_REPORTED = 8;

    public interface Task {
        void run(int rank) throws Exception;
    }

    private record Failure(int rank, Throwable cause) {}

    private final int size;
    private final Duration timeout;
    private final Runnable endWaits;
    private final Queue<Failure> failures = new ConcurrentLinkedQueue<>();

    /** {@code endWaits} does what it can to end the ranks that are given up. */
    public RankThreads(int size, Duration timeout, Runnable endWaits) {
        this.size = size;
        this.timeout = timeout;
        this.endWaits = endWaits;
    }

    public void fail(int rank, Throwable cause) {
        failures.add(new Failure(rank, cause));
    }

    public void run(Task task) {
        failures.clear();
        CountDownLatch running = new CountDownLatch(size);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            int rank = i;
            threads.add(Thread.ofPlatform().daemon().name("rank " + rank).start(() -> {
                try {
                    task.run(rank);
                } catch (Throwable e) {
                    fail(rank, e);
                } finally {
                    running.countDown();
                }
            }));
        }
        long start = System.nanoTime();
        boolean ended = false;
        while (!ended && failures.isEmpty() && System.nanoTime() - start < timeout.toNanos()) {
            ended = await(running);
        }
        if (ended && failures.isEmpty()) {
            return;
        }
        await(running);
        AssertionError report = report(threads);
        endWaits.run();
        threads.forEach(Thread::interrupt);
        await(running);
        throw report;
    }

    private static boolean await(CountDownLatch running) {
        try {
            return running.await(GRACE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted while the ranks ran", e);
        }
    }

    private AssertionError report(List<Thread> threads) {
        Failure first = failures.poll();
        AssertionError report = first == null
                ? new AssertionError("the ranks did not end within " + timeout.toMillis() + " ms")
                : new AssertionError("rank " + first.rank() + " threw " + first.cause(), first.cause());
        failures.stream()
                .limit(MAX_REPORTED)
                .forEach(other -> report.addSuppressed(new AssertionError("rank " + other.rank(), other.cause())));
        threads.stream().filter(Thread::isAlive).limit(MAX_REPORTED).forEach(thread -> {
            AssertionError stack = new AssertionError(thread.getName() + " is still here");
            stack.setStackTrace(thread.getStackTrace());
            report.addSuppressed(stack);
        });
        return report;
    }
}
