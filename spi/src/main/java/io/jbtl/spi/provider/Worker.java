package io.jbtl.spi.provider;

import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * One provider's share of one context.
 *
 * <p>Only the thread that is in the context calls it, {@link #wakeUp} excepted. Handlers run inside {@link #progress},
 * and may connect and send. The worker owns the buffers of its links.
 */
public interface Worker extends AutoCloseable {
    /**
     * Returns the link to {@code peer} through {@code module}, and starts to connect it, without blocking, if it is
     * new. A link carries messages both ways, so it may exist because the peer began it. The peer's context is one that
     * it has.
     */
    Link connect(BtlModule module, Peer peer);

    /**
     * Sends what is held and delivers what has arrived, a bounded amount from each link, in the order of {@link
     * Peer#urgency}.
     *
     * @return a count of the work done, 0 for none
     */
    int progress();

    /**
     * Makes {@link #progress} for a caller that is spinning, and so will be back at once. The worker may leave out what
     * is slow to look at and has been quiet, provided that it looks every few calls, and may stay for up to a
     * microsecond.
     */
    default int spin() {
        return progress();
    }

    /**
     * Blocks until there may be work, {@link #wakeUp} is called, or the time has passed. By default it naps for 1 ms,
     * and cannot be woken.
     */
    default void sleep(long nanos) {
        LockSupport.parkNanos(Math.min(nanos, 1_000_000));
    }

    /** Ends the current {@link #sleep}, or else the next. Any thread may call it, even after {@link #close}. */
    default void wakeUp() {}

    /**
     * Tells the peers that nothing more will be sent; no send follows. {@link #progress} goes on until nothing is
     * undelivered.
     */
    void beginClose();

    /**
     * Describes each link whose accepted messages would be lost if the worker closed now: not those that the receiver
     * holds.
     */
    List<String> undelivered();

    /** Returns whether {@link #undelivered} has anything. Closing polls this, so override it if building the descriptions is slow. */
    default boolean hasUndelivered() {
        return !undelivered().isEmpty();
    }

    /** Releases everything, and ends each open {@link Transfer} with an error. */
    @Override
    void close();
}
