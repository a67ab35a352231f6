package io.jbtl.proxy.progress;

import io.jbtl.spi.BtlException;

/** Work that stays with a proxy thread, which alone calls it, until it is done. */
public interface ProxyTask {
    /** What came of a turn. */
    enum Turn {
        /** Nothing is left, or another thread has the rest. */
        DONE,
        /** The budget ran out. */
        BUSY,
        /** The rest must wait for the transport or the peer. */
        BLOCKED,
        /** Nothing is to do now, and no wake-up will say when something is, so the thread must not sleep for long. */
        POLLING
    }

    /** Returns the place in the order of service; see {@link PriorityOrder}. */
    default int urgency() {
        return PriorityOrder.FIRST;
    }

    /** Works until about {@code budget} bytes are posted. */
    Turn serve(ProxyThread thread, long budget);

    /** The thread has stopped, and gives it no more turns. */
    default void stop() {}

    /** Gives up what is left, because the thread can no longer use its context. */
    default void abort(BtlException cause) {}
}
