package io.jbtl.proxy.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Arithmetic on timeouts in nanoseconds, where the longest means none. */
public final class Timeouts {
    public static final long NEVER = Long.MAX_VALUE;

    private Timeouts() {}

    public static long nanos(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("the timeout " + timeout + " is negative");
        }
        return TimeUnit.NANOSECONDS.convert(timeout);
    }

    /** Reads the clock only if there is a timeout. */
    public static long start(long timeout) {
        return timeout == NEVER ? 0 : System.nanoTime();
    }

    public static long left(long timeout, long start) {
        return timeout == NEVER ? NEVER : timeout - (System.nanoTime() - start);
    }
}
