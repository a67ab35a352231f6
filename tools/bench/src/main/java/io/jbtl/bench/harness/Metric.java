package io.jbtl.bench.harness;

/** How the time that a message takes becomes a test's figure. */
public enum Metric {
    TIME("us", "us", 1),
    RATE("messages/s", "million/s", 1e6),
    BANDWIDTH("bytes/s", "MB/s", 1e6),
    /** The time is what the processor spent in each second. */
    LOAD("% of a core", "% of a core", 1);

    final String unit;

    /** The unit of a table, which is {@link #tableScale} of {@link #unit}. */
    final String tableUnit;

    final double tableScale;

    Metric(String unit, String tableUnit, double tableScale) {
        this.unit = unit;
        this.tableUnit = tableUnit;
        this.tableScale = tableScale;
    }

    double figure(double nanosPerMessage, int size) {
        return switch (this) {
            case TIME -> nanosPerMessage / 1e3;
            case LOAD -> nanosPerMessage / 1e7;
            case RATE -> 1e9 / nanosPerMessage;
            case BANDWIDTH -> 1e9 * size / nanosPerMessage;
        };
    }
}
