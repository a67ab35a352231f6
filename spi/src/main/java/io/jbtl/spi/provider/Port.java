package io.jbtl.spi.provider;

import java.lang.foreign.MemorySegment;

/**
 * The receiving side of one link. The layer implements it.
 *
 * <p>Only the thread that is in the context calls it. None of its methods throws. The worker owns the bytes.
 */
public interface Port {
    /**
     * Runs the handler of a message. Call it only from {@link Worker#progress}, and never from within itself.
     *
     * @param data memory that holds the payload, and stays mapped, until this returns. The layer may read it without checking its arena
     */
    void deliver(int tag, long header, MemorySegment data, long offset, int length);

    /** Says that the peer has closed in order, and that its last message has been delivered. */
    void closed();

    /** Says that the peer has failed. The reason completes "rank N failed: ". */
    void failed(String reason);

    /** Returns, after a delivery, false if the link's next messages had better wait for the next round. Asking is optional. */
    default boolean wantsMore() {
        return true;
    }
}
