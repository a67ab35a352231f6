package io.jbtl.spi.provider;

/**
 * A path beside a link's messages that carries native operations. The layer tells lanes apart by identity, and orders
 * them against each other and against the link. A link has at most {@link #MAX_PER_LINK}.
 *
 * <p>Only the thread that is in the context calls it. It holds no buffer.
 */
public interface Lane {
    /** The most lanes of one link. */
    int MAX_PER_LINK = 14;

    /** What {@link #fence} keeps in order. Any thread may use it. */
    enum Order {
        /** Nothing: only a flush orders operations. */
        NONE,
        /** A put after a put. */
        PUTS,
        /** Any operation after any other. */
        ALL
    }

    /** Returns what {@link #fence} keeps in order. It never changes. */
    Order order();

    /** Orders later operations after earlier ones, as far as {@link #order} says, without waiting. */
    void fence();

    /** Accepts a transfer that ends when every earlier operation has taken effect at the target, or refuses. */
    boolean tryFlush(Transfer transfer);
}
