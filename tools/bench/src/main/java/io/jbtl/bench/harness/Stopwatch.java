package io.jbtl.bench.harness;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/**
 * Times a trial. Every rank runs this same code, and decides only on times that the ranks have agreed on.
 *
 * <p>The unit of timing is a slice: a barrier, some operations, and the wait for their effect. A round is as many
 * slices as fill 0.1 s, so it keeps its length when the machine changes speed.
 */
final class Stopwatch {
    private static final long ROUND_NANOS = 100_000_000;
    private static final long SLICE_NANOS = 26_000_000;

    /** Short, so that the JIT also sees the code between slices often, and does not compile it away. */
    private static final long WARM_SLICE_NANOS = 2_000_000;

    private static final int BATCH = 256;
    private static final int MAX_SINGLES = 200_000;
    private static final int SINGLES_TIME_FRACTION = 4;
    private static final int MAX_COUNT = 1 << 28;
    private static final int MAX_GROWTH = 16;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final BenchSession session;
    private final Trial trial;
    private int lastCount = 1;
    private long lastNanos = Long.MAX_VALUE;
    private long allocated;

    Stopwatch(BenchSession session, Trial trial) {
        this.session = session;
        this.trial = trial;
    }

    void warmUp(Duration time) {
        long start = System.nanoTime();
        do {
            slice(countFor(WARM_SLICE_NANOS));
        } while (!isOver(start, time));
    }

    Measurement measure(Duration time, boolean withSingles) {
        DoubleStream.Builder rounds = DoubleStream.builder();
        long allMessages = 0;
        allocated = 0;
        long start = System.nanoTime();
        do {
            long nanos = 0;
            long messages = 0;
            while (nanos < ROUND_NANOS) {
                int count = countFor(SLICE_NANOS);
                nanos += slice(count);
                messages += (long) count * trial.messagesPerOperation();
            }
            rounds.add((double) nanos / messages);
            allMessages += messages;
        } while (!isOver(start, time));
        double perMessage = (double) session.max(allocated) / allMessages;
        DoubleStream singles = withSingles ? singles(time.dividedBy(SINGLES_TIME_FRACTION)) : DoubleStream.empty();
        return new Measurement(new Samples(rounds.build()), new Samples(singles), perMessage);
    }

    /** Returns the time that {@code count} operations took on the slowest rank. */
    long slice(int count) {
        long heap = THREADS.getTotalThreadAllocatedBytes();
        var _ = session.max(0);
        long start = System.nanoTime();
        for (int left = count; left > 0; left -= BATCH) {
            trial.run(Math.min(left, BATCH));
        }
        trial.finish();
        long nanos = System.nanoTime() - start;
        allocated += THREADS.getTotalThreadAllocatedBytes() - heap;
        lastCount = count;
        lastNanos = Math.max(1, session.max(nanos));
        trial.verify();
        return lastNanos;
    }

    /** Reading the clock costs a good part of a small message, so this is kept apart from the rounds. */
    private DoubleStream singles(Duration time) {
        long[] ticks = new long[MAX_SINGLES];
        int count = (int) Math.clamp((double) time.toNanos() * lastCount / lastNanos, 1, MAX_SINGLES);
        // The first pass has this loop compiled, and the second counts.
        for (int pass = 0; pass < 2; pass++) {
            var _ = session.max(0);
            for (int from = 0; from < count; from += BATCH) {
                timeEach(ticks, from, Math.min(count, from + BATCH));
            }
            trial.finish();
            var _ = session.max(0);
            trial.verify();
        }
        return Arrays.stream(ticks, 0, count).mapToDouble(nanos -> (double) nanos / trial.messagesPerOperation());
    }

    private void timeEach(long[] ticks, int from, int to) {
        long before = System.nanoTime();
        for (int i = from; i < to; i++) {
            trial.run(1);
            long now = System.nanoTime();
            ticks[i] = now - before;
            before = now;
        }
    }

    private int countFor(long nanos) {
        double wanted = (double) nanos * lastCount / lastNanos;
        return (int) Math.clamp(wanted, 1, Math.min(MAX_COUNT, (double) lastCount * MAX_GROWTH));
    }

    private boolean isOver(long start, Duration time) {
        return session.max(System.nanoTime() - start) >= time.toNanos();
    }
}
