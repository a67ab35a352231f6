package io.jbtl.bench.compare;

import static java.util.Objects.requireNonNull;

import io.jbtl.bench.harness.Figures;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** One line for each library, as an SVG file, with both axes logarithmic. */
final class LogPlot {
    private static final int WIDTH = 760;
    private static final int HEIGHT = 440;
    private static final int LEFT = 64;
    private static final int RIGHT = WIDTH - 28;
    private static final int TOP = 68;
    private static final int BOTTOM = HEIGHT - 52;

    /** Apart also for readers who confuse red and green. */
    private static final List<String> COLOURS = List.of("#0072b2", "#d55e00", "#009e73", "#666666");

    private final String name;
    private final String title;
    private final Axis axis;
    private final Map<String, String> legends = new HashMap<>();
    private final Map<String, Map<Integer, Double>> lines = new LinkedHashMap<>();
    private final StringBuilder svg = new StringBuilder();
    private IntSummaryStatistics sizes = new IntSummaryStatistics();
    private int lowDecade;
    private int highDecade;

    /** The horizontal axis. Each of its ticks is {@code step} times the one before. */
    record Axis(String label, int step, IntFunction<String> tick) {}

    LogPlot(String name, String title, Axis axis) {
        this.name = name;
        this.title = title;
        this.axis = axis;
    }

    static LogPlot ofSweep(Row row) {
        String better = row.metric().isLowerBetter() ? "lower" : "higher";
        String title =
                row.name().replace("sweep-", "Tagged ") + ", " + row.metric().unit + " (" + better + " is better)";
        var plot = new LogPlot(row.name(), title, new Axis("message size", 4, Figures::bytes));
        for (Side peer : row.peers()) {
            plot.legends.merge(peer.library(), peer.library(), (_, library) -> library + ", best path");
        }
        return plot;
    }

    void add(String library, int size, double figure) {
        if (size > 0) {
            lines.computeIfAbsent(library, _ -> new TreeMap<>()).put(size, figure);
        }
    }

    Path save(Path folder) throws IOException {
        sizes = requireNonNull(lines.get(Rows.JBTL)).keySet().stream()
                .mapToInt(size -> size)
                .summaryStatistics();
        DoubleSummaryStatistics figures = lines.values().stream()
                .flatMap(line -> line.values().stream())
                .mapToDouble(Math::log10)
                .summaryStatistics();
        lowDecade = (int) Math.floor(figures.getMin());
        highDecade = (int) Math.floor(figures.getMax()) + 1;

        draw(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                WIDTH, HEIGHT);
        draw("<rect width='%d' height='%d' fill='white'/>", WIDTH, HEIGHT);
        draw("<text x='%d' y='26' font-size='15' font-weight='bold'>%s</text>", LEFT, title);
        drawAxes();
        List<String> libraries = List.copyOf(lines.keySet());
        for (int index = libraries.size() - 1; index >= 0; index--) {
            drawLine(index, libraries.get(index));
        }
        draw("</svg>");
        return Files.writeString(Files.createDirectories(folder).resolve(name + ".svg"), svg);
    }

    private void drawAxes() {
        for (int decade = lowDecade; decade <= highDecade; decade++) {
            double y = y(Math.pow(10, decade));
            draw("<line x1='%d' x2='%d' y1='%.1f' y2='%.1f' stroke='#dddddd'/>", LEFT, RIGHT, y, y);
            draw(
                    "<text x='%d' y='%.1f' text-anchor='end'>%s</text>",
                    LEFT - 8, y + 4, BigDecimal.ONE.scaleByPowerOfTen(decade).toPlainString());
        }
        for (int size = sizes.getMin(); size <= sizes.getMax(); size *= axis.step()) {
            draw("<line x1='%.1f' x2='%.1f' y1='%d' y2='%d' stroke='#eeeeee'/>", x(size), x(size), TOP, BOTTOM);
            draw(
                    "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
                    x(size), BOTTOM + 18, axis.tick().apply(size));
        }
        draw("<text x='%d' y='%d' text-anchor='middle'>%s</text>", (LEFT + RIGHT) / 2, HEIGHT - 12, axis.label());
    }

    private void drawLine(int index, String library) {
        String colour = COLOURS.get(index % COLOURS.size());
        StringBuilder points = new StringBuilder();
        requireNonNull(lines.get(library)).forEach((size, figure) -> {
            points.append(String.format(Locale.ROOT, "%.1f,%.1f ", x(size), y(figure)));
            draw("<circle cx='%.1f' cy='%.1f' r='2.5' fill='%s'/>", x(size), y(figure), colour);
        });
        draw("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>", points, colour);
        int x = LEFT + index * (RIGHT - LEFT) / COLOURS.size();

        draw("<rect x='%d' y='46' width='18' height='4' fill='%s'/>", x, colour);
        draw("<text x='%d' y='52'>%s</text>", x + 24, legends.getOrDefault(library, library));
    }

    private double x(int size) {
        double span = Math.max(Math.log((double) sizes.getMax() / sizes.getMin()), Double.MIN_NORMAL);
        return LEFT + (RIGHT - LEFT) * Math.log((double) size / sizes.getMin()) / span;
    }

    private double y(double figure) {
        return BOTTOM - (BOTTOM - TOP) * (Math.log10(figure) - lowDecade) / (highDecade - lowDecade);
    }

    @SuppressWarnings("AnnotateFormatMethod") // This runs from source, without the annotation's jar.
    private void draw(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
