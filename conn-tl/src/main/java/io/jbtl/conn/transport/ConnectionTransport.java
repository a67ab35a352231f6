package io.jbtl.conn.transport;

import java.util.List;

/**
 * Carries a rank's control messages. Only the service thread calls it, but for {@link #wake}, and for {@link #close}
 * once that thread has ended.
 */
public interface ConnectionTransport extends AutoCloseable {
    /** The most bytes of a datagram. */
    int MAX_DATAGRAM_BYTES = 1000;

    /** The most channels to one peer. */
    int MAX_CHANNELS = 255;

    /** Takes what {@link #poll} finds. */
    interface Receiver {
        /**
         * Takes a datagram, which it keeps and checks. It does not call the transport.
         *
         * @param port the transport's own number, from 0, for the place where it arrived
         */
        void onDatagram(int port, byte[] bytes);
    }

    /** Returns the token that a peer has published, or throws {@link io.jbtl.spi.BtlException} if it has none. */
    long tokenOf(int rank);

    /** Returns new channels to a peer, in the order in which to try them. */
    List<ControlChannel> channelsTo(int rank);

    /** Returns whether the system says that the peer's process has ended. When in doubt it returns false. */
    boolean hasExited(int rank);

    /** Lets the calling thread run on all the process's CPUs. It has inherited those of one rank, and serves several. */
    default void unbindThread() {}

    /** Hands over a bounded part of what has arrived, and returns whether there was any work. */
    boolean poll(Receiver receiver);

    /** Blocks until a datagram may have come, {@link #wake} is called, or the time has passed. */
    void sleep(long nanos);

    /** Ends the current sleep, or else the next. Any thread may call it, even after {@link #close}. */
    void wake();

    @Override
    void close();
}
