package io.jbtl.spi.provider;

/**
 * The far end of a link. Any thread may use it; it holds no buffer.
 *
 * @param rank the peer's rank
 * @param context the context there
 * @param level the priority level, the same at both ends, or {@link io.jbtl.spi.Endpoint#NO_LEVEL}
 */
public record Peer(int rank, int context, int level) {
    @Override
    public String toString() {
        return "rank " + rank + (context == 0 ? "" : ", context " + context) + (level < 0 ? "" : ", level " + level);
    }
}
