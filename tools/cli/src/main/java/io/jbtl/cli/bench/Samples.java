package io.jbtl.cli.bench;

import java.util.stream.DoubleStream;

/** Times in nanoseconds, in rising order. */
final class Samples {
    private final double[] sorted;

    Samples(DoubleStream nanos) {
        sorted = nanos.sorted().toArray();
    }

    int count() {
        return sorted.length;
    }

    /** The time that {@code percent} of the samples do not exceed, interpolated between its neighbours. */
    double percentile(double percent) {
        double place = percent / 100 * (sorted.length - 1);
        double below = sorted[(int) place];
        return below + (sorted[(int) Math.ceil(place)] - below) * (place % 1);
    }
}
