package io.jbtl.bench.compare;

import io.jbtl.bench.harness.Figures;

/** The Markdown table on standard output, printed a line at a time. */
final class MarkdownTable {
    private static final String LINE = "| %-19s | %-8s | %-15s | %-21s | %-15s | %-6s | %-13s | %-13s |%n";

    private MarkdownTable() {}

    static void heading() {
        System.out.printf(LINE, "row", "size", "jbtl", "peer", "its figure", "ratio", "quartiles", "goal");
        System.out.print(String.format(LINE, "", "", "", "", "", "", "", "").replace(' ', '-'));
    }

    static void line(String row, String size, String unit, Figures ours, String peer, Figures theirs, String goal) {
        Figures ratios = ours.over(theirs);
        String ratio = Figures.format(ratios.median());
        System.out.printf(
                LINE, row, size, median(ours, unit), peer, median(theirs, unit), ratio, ratios.quartiles(), goal);
    }

    private static String median(Figures figures, String unit) {
        return Figures.format(figures.median()) + " " + unit;
    }
}
