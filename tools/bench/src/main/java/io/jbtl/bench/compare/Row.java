package io.jbtl.bench.compare;

import java.util.List;

/**
 * One comparison.
 *
 * @param sizes a row whose name begins with {@code sweep-} gets a plot of them
 * @param goal the ratio to reach against the first library among the peers, or NaN
 */
record Row(String name, Metric metric, List<Integer> sizes, double goal, Side ours, List<Side> peers) {
    enum Metric {
        TIME("µs"),
        RATE("million/s"),
        BANDWIDTH("GB/s");

        final String unit;

        Metric(String unit) {
            this.unit = unit;
        }

        double figure(double nanosPerMessage, int size) {
            return switch (this) {
                case TIME -> nanosPerMessage / 1e3;
                case RATE -> 1e3 / nanosPerMessage;
                case BANDWIDTH -> size / nanosPerMessage;
            };
        }

        boolean isLowerBetter() {
            return this == TIME;
        }
    }
}
