package io.jbtl.bench.compare;

import io.jbtl.bench.harness.Figures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Whole launches of several sides, in alternating order, and the facts that each printed as lines of a name and a number. */
final class Launches {
    private static final int PAIRS = 7;
    private static final Pattern FACT = Pattern.compile("([a-z][a-z0-9-]*) ([0-9.]+(?:[eE]-?[0-9]+)?)");

    private final List<Map<String, Figures>> facts = new ArrayList<>();

    /** Each of the {@code sides} is the words for scripts/peers/start. */
    Launches(CompareOptions options, int pairs, List<List<String>> sides) throws IOException, InterruptedException {
        sides.forEach(_ -> facts.add(new HashMap<>()));
        for (int pair = 0; pair < pairs; pair++) {
            for (int turn = 0; turn < sides.size(); turn++) {
                int side = pair % 2 == 0 ? turn : sides.size() - 1 - turn;
                note(facts.get(side), SideProcess.output(options, sides.get(side)));
            }
        }
    }

    static int pairs(CompareOptions options) {
        return options.pairs != 0 ? options.pairs : PAIRS;
    }

    /** A fact that every rank prints counts as their mean. */
    private static void note(Map<String, Figures> side, List<String> output) {
        output.stream()
                .map(FACT::matcher)
                .filter(Matcher::matches)
                .collect(Collectors.groupingBy(
                        fact -> fact.group(1), Collectors.averagingDouble(fact -> Double.parseDouble(fact.group(2)))))
                .forEach((name, mean) ->
                        side.computeIfAbsent(name, _ -> new Figures()).add(mean));
    }

    Figures of(int side, String fact) {
        return Objects.requireNonNull(facts.get(side).get(fact), fact);
    }
}
