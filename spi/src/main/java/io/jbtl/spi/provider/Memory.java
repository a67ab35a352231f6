package io.jbtl.spi.provider;

import java.lang.foreign.MemorySegment;

/**
 * Local memory that a provider has allocated or registered, for peers to reach and for transfers in place.
 *
 * <p>Any thread may call it. The layer keeps the memory alive, and ends it once: with {@link #close} or {@link
 * #abandon}, before the provider closes.
 */
public interface Memory extends AutoCloseable {
    /** The most bytes in a {@link #grant}. */
    int MAX_GRANT = 1 << 16;

    /** Returns the memory. */
    MemorySegment segment();

    /** Returns what a holder passes to {@link Link#attach}. If it is empty, no holder can write unseen. */
    byte[] grant();

    /** Sets the memory aside: a peer may still write to it, so it must never be freed, even with the provider. */
    void abandon();

    /** Frees memory that the provider allocated, and only deregisters any other. */
    @Override
    void close();
}
