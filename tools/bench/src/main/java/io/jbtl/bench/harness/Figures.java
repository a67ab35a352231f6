package io.jbtl.bench.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;

/** The figures of one side, in the order of its turns. */
public final class Figures {
    private final List<Double> values = new ArrayList<>();

    public void add(double value) {
        values.add(value);
    }

    /** Each of ours over the other's of the same pair. */
    public Figures over(Figures other) {
        Figures ratios = new Figures();
        for (int i = 0; i < values.size(); i++) {
            ratios.add(values.get(i) / other.values.get(i));
        }
        return ratios;
    }

    public double median() {
        return quantile(0.5);
    }

    public String quartiles() {
        return format(quantile(0.25)) + "–" + format(quantile(0.75));
    }

    public double quantile(double part) {
        List<Double> sorted = values.stream().sorted().toList();
        double place = part * (sorted.size() - 1);
        return sorted.get((int) place) * (1 - place % 1) + sorted.get((int) Math.ceil(place)) * (place % 1);
    }

    public static String format(double value) {
        return new BigDecimal(value, new MathContext(3)).toPlainString();
    }

    public static String bytes(int size) {
        if (size >= 1 << 20 && size % (1 << 20) == 0) {
            return (size >> 20) + " MiB";
        }
        return size >= 1 << 10 && size % (1 << 10) == 0 ? (size >> 10) + " KiB" : size + " B";
    }
}
