package io.jbtl.conn;

/** A way to a peer's control plane, which may turn out not to work. It connects when it is first used. */
interface Wire {
    /** Returns the name of the memory domain that it uses. */
    String domain();

    /** Returns whether the bytes were taken. */
    boolean trySend(byte[] datagram);

    /** Returns whether all that was taken has left for good. */
    boolean isFlushed();

    boolean isBroken();

    void close();
}
