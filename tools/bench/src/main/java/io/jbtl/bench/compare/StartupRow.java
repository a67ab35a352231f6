package io.jbtl.bench.compare;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The row of what a job costs apart from its steady state. Each turn is a whole launch of a probe. */
final class StartupRow {
    static final String NAME = "startup";

    private static final int PAIRS = 7;
    private static final int MANY_RANKS = 20;
    private static final String PEER = "Open MPI sm";

    private final CompareOptions options;
    private final int ranks;
    private final Map<String, Figures> ours = new HashMap<>();
    private final Map<String, Figures> theirs = new HashMap<>();

    private StartupRow(CompareOptions options, int ranks, int pairs) throws IOException, InterruptedException {
        this.options = options;
        this.ranks = ranks;
        for (int pair = 0; pair < pairs; pair++) {
            launch(ours, List.of("probe", "" + ranks));
            launch(theirs, List.of("openmpi", "sm", "" + ranks, "probe"));
        }
    }

    static void run(CompareOptions options) throws IOException, InterruptedException {
        StartupRow two = new StartupRow(options, 2, options.pairs != 0 ? options.pairs : PAIRS);
        two.print("first-message", "ms");
        two.print("cold-latency", "µs");
        MarkdownTable.line("warm-open", "2 ranks", "ms", requireNonNull(two.ours.get("warm-open")));
        two.print("memory", "MiB");
        new StartupRow(options, MANY_RANKS, 1).print("memory", "MiB");
    }

    /** A fact that every rank prints counts as their mean. */
    private void launch(Map<String, Figures> facts, List<String> words) throws IOException, InterruptedException {
        SideProcess.output(options, words).stream()
                .map(line -> line.split(" "))
                .collect(Collectors.groupingBy(
                        fact -> fact[0], Collectors.averagingDouble(fact -> Double.parseDouble(fact[1]))))
                .forEach((name, mean) ->
                        facts.computeIfAbsent(name, _ -> new Figures()).add(mean));
    }

    private void print(String fact, String unit) {
        MarkdownTable.line(
                fact,
                ranks + " ranks",
                unit,
                requireNonNull(ours.get(fact)),
                PEER,
                requireNonNull(theirs.get(fact)),
                "");
    }
}
