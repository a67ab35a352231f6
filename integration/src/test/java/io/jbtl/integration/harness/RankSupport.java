package io.jbtl.integration.harness;

import io.jbtl.spi.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** What the ranks of a {@link JobLaunch} call. Every wait is bounded, and names what it waited for. */
public final class RankSupport {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final long NAP_NANOS = 200_000;
    private static final AtomicInteger BARRIERS = new AtomicInteger();

    private RankSupport() {}

    /** This process's rank, before any layer is open. */
    public static int rank() {
        return Integer.parseInt(System.getenv("JBTL_RANK"));
    }

    public static int size() {
        return Integer.parseInt(System.getenv("JBTL_SIZE"));
    }

    /** A folder that the ranks share, and that goes when the launch ends. */
    public static Path folder() {
        return Path.of(System.getenv(JobLaunch.FOLDER));
    }

    /** Makes progress until {@code done}. */
    public static void await(Context context, String what, BooleanSupplier done) {
        repeat(context::progressOrIdle, what, done);
    }

    /** Waits for every rank. It goes through files, so it sends nothing; only the given contexts make progress. */
    public static void barrier(Context... contexts) {
        String name = "barrier." + BARRIERS.incrementAndGet() + ".";
        try {
            Files.createFile(folder().resolve(name + rank()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (int rank = 0; rank < size(); rank++) {
            Path file = folder().resolve(name + rank);
            repeat(() -> serve(contexts), "rank " + rank + " at a barrier", () -> Files.exists(file));
        }
    }

    private static void serve(Context[] contexts) {
        int work = 0;
        for (Context context : contexts) {
            work += context.progress();
        }
        if (work == 0) {
            LockSupport.parkNanos(NAP_NANOS);
        }
    }

    private static void repeat(Runnable step, String what, BooleanSupplier done) {
        long start = System.nanoTime();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("rank " + rank() + " waited " + PATIENCE.toSeconds() + " s for " + what);
            }
            step.run();
        }
    }
}
