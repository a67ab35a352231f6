package io.jbtl.bench.harness;

import java.util.List;

/**
 * One test at one level.
 *
 * @param sizes those of its table; just 0 for a test that has no size
 */
public record Benchmark(String test, String level, Kind kind, Metric metric, List<Integer> sizes) {

    public static final List<Integer> SMALL_SIZES = List.of(8, 64, 256, 1 << 10, 4 << 10);
    public static final List<Integer> ALL_SIZES =
            List.of(8, 64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20);

    /** Who takes part. */
    public enum Kind {
        /** Two ranks, or one that talks to itself. */
        PAIR,
        /** The same, with the senders that {@code --virtual-threads} asks for. */
        THREADED,
        /** Any number of ranks. */
        COLLECTIVE
    }
}
