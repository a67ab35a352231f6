package io.jbtl.proxy.progress;

import io.jbtl.spi.Endpoint;

/** Levels in the order in which they are served, with the absence of a level in the middle. */
public final class PriorityOrder {
    public static final int FIRST = 0;
    public static final int COUNT = Endpoint.LOWEST_LEVEL + 2;

    private static final int UNNAMED = 16;

    private PriorityOrder() {}

    public static int of(int level) {
        if (level == Endpoint.NO_LEVEL) {
            return UNNAMED;
        }
        return level < UNNAMED ? level : level + 1;
    }
}
