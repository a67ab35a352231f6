package io.jbtl.spi.provider;

import io.jbtl.spi.Endpoint;

/**
 * The far end of a link. Any thread may use it.
 *
 * @param rank the peer's rank
 * @param context the context there
 * @param level the priority level, the same at both ends, or {@link Endpoint#NO_LEVEL}
 */
public record Peer(int rank, int context, int level) {
    /** Returns the place of its level in the order of service, the least first. No level comes between 15 and 16. */
    public int urgency() {
        return level == Endpoint.NO_LEVEL ? Endpoint.LOWEST_LEVEL : 2 * level;
    }

    @Override
    public String toString() {
        return "rank " + rank + (context == 0 ? "" : ", context " + context) + (level < 0 ? "" : ", level " + level);
    }
}
