package io.jbtl.bench.harness;

import java.time.Duration;

/** A trial whose figure is not the time that its operations take, so that a {@link Stopwatch} only warms it up. */
public interface SelfTimedTrial extends Trial {
    /** Every rank calls it; only rank 0's result counts. */
    Measurement measure(Duration time);
}
