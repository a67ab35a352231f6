package io.jbtl.bench.compare;

import java.io.IOException;
import java.util.List;

/** The row of what a job on the core costs apart from its steady state. Each turn is a whole launch of a probe. */
final class StartupRow {
    static final String NAME = "startup";
    private static final int MANY_RANKS = 20;

    private StartupRow() {}

    static void run(CompareOptions options) throws IOException, InterruptedException {
        Launches two = launch(options, 2, Launches.pairs(options));
        print(two, 2, "first-message", "ms");
        print(two, 2, "cold-latency", "µs");
        MarkdownTable.line("warm-open", "2 ranks", "ms", two.of(0, "warm-open"));
        print(two, 2, "memory", "MiB");
        print(launch(options, MANY_RANKS, 1), MANY_RANKS, "memory", "MiB");
    }

    private static Launches launch(CompareOptions options, int ranks, int pairs)
            throws IOException, InterruptedException {
        return new Launches(
                options, pairs, List.of(List.of("probe", "" + ranks), List.of("openmpi", "sm", "" + ranks, "probe")));
    }

    private static void print(Launches launches, int ranks, String fact, String unit) {
        MarkdownTable.line(fact, ranks + " ranks", unit, launches.of(0, fact), "Open MPI sm", launches.of(1, fact), "");
    }
}
