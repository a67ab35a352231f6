package io.jbtl.bench.compare;

import static java.util.Objects.requireNonNull;

import io.jbtl.bench.harness.Figures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs one row: its sides take short turns, so that each pair of figures saw the machine in the same state. */
final class RowRun implements AutoCloseable {
    private static final int PAIRS = 101;
    private static final int SWEEP_PAIRS = 31;

    /** A new size may take new code, but far less of it than the first. */
    private static final double LATER_WARM_UP = 0.12;

    private final Row row;
    private final CompareOptions options;
    private final List<WarmSide> contenders = new ArrayList<>();
    private final LogPlot plot;

    RowRun(Row row, CompareOptions options) {
        this.row = row;
        this.options = options;
        plot = LogPlot.ofSweep(row);
    }

    void run() throws IOException, InterruptedException {
        contenders.add(new WarmSide(row.ours(), options));
        for (Side peer : row.peers()) {
            contenders.add(new WarmSide(peer, options));
        }
        List<Integer> sizes = options.sizes.isEmpty() ? row.sizes() : options.sizes;
        int pairs = options.pairs != 0 ? options.pairs : sizes.size() > 1 ? SWEEP_PAIRS : PAIRS;
        double warmUp = options.warmUpSeconds;
        for (int size : sizes) {
            for (WarmSide contender : contenders) {
                contender.prepare(size, warmUp);
            }
            warmUp = options.warmUpSeconds * LATER_WARM_UP;
            report(size, alternate(size, pairs));
        }
        if (sizes.size() > 1 && row.name().startsWith("sweep-")) {
            Compare.say("plotted " + plot.save(options.plots));
        }
    }

    private Map<Side, Figures> alternate(int size, int pairs) throws IOException, InterruptedException {
        Map<Side, Figures> figures = new LinkedHashMap<>();
        for (int pair = 0; pair < pairs; pair++) {
            // There and back, so that a drift favours nobody.
            for (WarmSide contender : pair % 2 == 0 ? contenders : contenders.reversed()) {
                double nanos = contender.nanosPerMessage(options.turnSeconds);
                figures.computeIfAbsent(contender.side, _ -> new Figures())
                        .add(row.metric().figure(nanos, size));
            }
        }
        return figures;
    }

    private void report(int size, Map<Side, Figures> figures) {
        Figures ours = requireNonNull(figures.get(row.ours()));
        plot.add(Rows.JBTL, size, ours.median());
        int sign = row.metric().isLowerBetter() ? 1 : -1;
        Comparator<Side> worstForUs = Comparator.comparingDouble(
                side -> sign * ours.over(requireNonNull(figures.get(side))).median());
        List<String> libraries =
                row.peers().stream().map(Side::library).distinct().toList();
        for (String library : libraries) {
            Side best = row.peers().stream()
                    .filter(side -> side.library().equals(library))
                    .max(worstForUs)
                    .orElseThrow();
            Figures theirs = requireNonNull(figures.get(best));
            String goal = "";
            if (library.equals(libraries.getFirst())
                    && !Double.isNaN(row.goal())
                    && row.sizes().contains(size)) {
                boolean met = sign * ours.over(theirs).median() <= sign * row.goal();
                goal = (sign > 0 ? "≤ " : "≥ ") + row.goal() + (met ? " met" : " MISSED");
            }
            MarkdownTable.line(row.name(), Figures.bytes(size), row.metric().unit, ours, best.label(), theirs, goal);
            plot.add(library, size, theirs.median());
        }
    }

    /** What jbtl says carried its last turn. */
    String route() {
        return contenders.getFirst().route;
    }

    @Override
    public void close() throws IOException, InterruptedException {
        for (WarmSide contender : contenders) {
            contender.close();
        }
    }
}
