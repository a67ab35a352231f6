package io.jbtl.cli.rank;

import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a rank's garbage within its share of the machine. A JVM takes itself for the only one there, and lets old garbage pile up until
 * its heap is full. A lower limit on the heap would fail a rank that really needs more, so this thread asks for a full collection instead,
 * and lets the threshold rise with the live data.
 */
public final class HeapShare implements Runnable {
    /** The property that holds the rank's share, in bytes. */
    public static final String PROPERTY = "jbtl.rank.share";

    /** The young generation gets at most this fraction of the share. */
    public static final int YOUNG_FRACTION = 6;

    /** The rest is for the young generation, for what it promotes between two looks, and for the JVM itself. */
    private static final double THRESHOLD_OF_SHARE = 0.5;

    /** The kernel hands out fresh pages no faster. The thread sleeps for as long as the threshold is safe at this rate. */
    private static final long FRESH_BYTES_PER_NANOSECOND = 4;

    /** Pages that were in use before fill much faster. */
    private static final long REUSED_BYTES_PER_NANOSECOND = 32;

    private static final long SHORTEST_SLEEP_NANOS = 5_000_000;

    private final long leastThreshold;

    private HeapShare(long share) {
        leastThreshold = (long) (share * THRESHOLD_OF_SHARE);
    }

    /** Starts the thread, if the launcher has given this rank a share. */
    static void start() {
        Long share = Long.getLong(PROPERTY);
        if (share != null) {
            Thread.ofPlatform().daemon().name("jbtl-heap-share").start(new HeapShare(share));
        }
    }

    @Override
    public void run() {
        long threshold = leastThreshold;
        long used = 0;
        long peak = 0;
        // The least that was in use since the last collection, and between the last two. Another thread frees direct
        // buffers, and it may lag, so only the smaller of the two counts as live.
        long low = 0;
        long lowBefore = 0;
        while (true) {
            long safe = Math.max(
                    (threshold - peak) / FRESH_BYTES_PER_NANOSECOND, (threshold - used) / REUSED_BYTES_PER_NANOSECOND);
            LockSupport.parkNanos(Math.max(SHORTEST_SLEEP_NANOS, safe));
            try {
                used = used();
                peak = Math.max(peak, used);
                if (used > threshold) {
                    System.gc();
                    used = used();
                    lowBefore = low;
                    low = used;
                }
                low = Math.min(low, used);
                threshold = Math.max(leastThreshold, Math.min(low, lowBefore) / 2 * 3);
            } catch (OutOfMemoryError full) {
                // The program gets its own, and may go on.
            }
        }
    }

    /** Counts direct buffers and automatic arenas too, which go only with a collection. The public bean for them is slow to start. */
    private static long used() {
        try {
            Object direct = ((List<?>) Class.forName("jdk.internal.misc.VM")
                            .getMethod("getBufferPools")
                            .invoke(null))
                    .getFirst();
            return Runtime.getRuntime().totalMemory()
                    - Runtime.getRuntime().freeMemory()
                    + (long) Class.forName("jdk.internal.misc.VM$BufferPool")
                            .getMethod("getMemoryUsed")
                            .invoke(direct);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JDK counts its direct buffers elsewhere", e);
        }
    }
}
