package io.jbtl.cli.bench;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One test at one level.
 *
 * @param sizes those of its table; just 0 for a test that has no size
 * @param open opens the level on a rank
 * @param trial sets the test up at a size, or throws {@link io.jbtl.cli.UsageException} on every rank
 */
record Benchmark<S extends Session>(
        String test,
        String level,
        Kind kind,
        Metric metric,
        List<Integer> sizes,
        Function<Request, S> open,
        BiFunction<S, Integer, Trial> trial) {

    /** Who takes part. */
    enum Kind {
        /** Two ranks, or one that talks to itself. */
        PAIR,
        /** The same, with the senders that {@code --virtual-threads} asks for. */
        THREADED,
        /** Any number of ranks. */
        COLLECTIVE
    }
}
