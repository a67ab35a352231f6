package io.jbtl.mpi;

/** Describes a message that was received or probed. It is the caller's, for one thread at a time, and may be reused. */
public final class Status {
    private int source = Team.ANY_SOURCE;
    private int tag = Team.ANY_TAG;
    private long bytes;
    private long firstWord;

    /** Makes a status that describes no message yet. */
    public Status() {}

    /** Returns the sender's rank in the team. */
    public int source() {
        return source;
    }

    /** Returns the message's tag. */
    public int tag() {
        return tag;
    }

    /** Returns the size of the message as it was sent. */
    public long bytes() {
        return bytes;
    }

    /**
     * Returns the first 8 bytes of a probed message, in the machine's byte order: where a library may keep a header of its
     * own. It is 0 for a shorter message, and after a receive.
     */
    public long firstWord() {
        return firstWord;
    }

    /** Describes a message, and returns this status. */
    public Status set(int source, int tag, long bytes, long firstWord) {
        this.firstWord = firstWord;
        this.source = source;
        this.tag = tag;
        this.bytes = bytes;
        return this;
    }

    @Override
    public String toString() {
        return bytes + " bytes from rank " + source + " with tag " + tag;
    }
}
