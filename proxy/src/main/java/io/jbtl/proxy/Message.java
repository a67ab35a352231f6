package io.jbtl.proxy;

/** A message that a {@link Channel} received. Any thread may use it, and the reader owns its bytes for good. */
public final class Message {
    private final int source;
    private final int level;
    private final long header;
    private final byte[] data;

    Message(int source, int level, long header, byte[] data) {
        this.source = source;
        this.level = level;
        this.header = header;
        this.data = data;
    }

    /** Returns the rank that sent it. */
    public int source() {
        return source;
    }

    /** Returns the level that it was sent at, or {@link io.jbtl.spi.Endpoint#NO_LEVEL}. */
    public int level() {
        return level;
    }

    /** Returns the sender's header. */
    public long header() {
        return header;
    }

    /** Returns the payload itself, not a copy. */
    public byte[] data() {
        return data;
    }

    @Override
    public String toString() {
        return "message of " + data.length + " bytes from rank " + source + " with header " + header;
    }
}
