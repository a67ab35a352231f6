package io.jbtl.spi.internal;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Draws the numbers that must differ between processes, such as the names of files in a common folder. They are not secrets: a
 * {@code SecureRandom} would add tens of milliseconds to a rank's start. Any thread may call it.
 */
public final class RandomIds {
    /**
     * The JDK seeds its generator from the clock alone, so two JVMs that start side by side can draw the same numbers. Their process ids
     * differ, except in containers; there the environments do, since they hold the rank.
     */
    private static final long THIS_PROCESS =
            (ProcessHandle.current().pid() << Integer.SIZE) ^ System.getenv().hashCode();

    private RandomIds() {}

    public static long next() {
        return ThreadLocalRandom.current().nextLong() ^ THIS_PROCESS;
    }
}
