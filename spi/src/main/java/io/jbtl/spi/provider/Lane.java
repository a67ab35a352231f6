package io.jbtl.spi.provider;

/**
 * A path beside a link's messages that carries native operations. The layer tells lanes apart by identity, and orders
 * them against each other and against the link. A link has at most {@link #MAX_PER_LINK}.
 *
 * <p>Only the thread that is in the context calls it.
 */
public interface Lane {
    /** The most lanes of one link. */
    int MAX_PER_LINK = 14;

    /**
     * Returns whether {@link #fence} orders any operation after any other. If not, the layer flushes. It never changes.
     */
    boolean isOrdered();

    /** Orders later operations after earlier ones, without waiting. Only an ordered lane is asked. */
    void fence();

    /** Accepts a transfer that ends when every earlier operation has taken effect at the target, or refuses. */
    boolean tryFlush(Transfer transfer);
}
