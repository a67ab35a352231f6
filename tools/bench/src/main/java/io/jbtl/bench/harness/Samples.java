package io.jbtl.bench.harness;

import java.util.stream.DoubleStream;

/** Times in nanoseconds, in rising order. */
public final class Samples {
    private final double[] sorted;

    public Samples(DoubleStream nanos) {
        sorted = nanos.sorted().toArray();
    }

    public int count() {
        return sorted.length;
    }

    /** The time that {@code percent} of the samples do not exceed, interpolated between its neighbours. */
    public double percentile(double percent) {
        double place = percent / 100 * (sorted.length - 1);
        double below = sorted[(int) place];
        return below + (sorted[(int) Math.ceil(place)] - below) * (place % 1);
    }
}
