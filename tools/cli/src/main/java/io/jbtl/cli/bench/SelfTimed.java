package io.jbtl.cli.bench;

import java.time.Duration;

/** A trial whose figure is not the time that its operations take, so that a {@link Stopwatch} only warms it up. */
interface SelfTimed extends Trial {
    /** Every rank calls it; only rank 0's result counts. */
    Measurement measure(Duration time);
}
