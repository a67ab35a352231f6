package io.jbtl.spi;

import io.jbtl.memory.RawSegment;
import io.jbtl.spi.internal.NumericArrays;
import java.lang.foreign.MemorySegment;

/**
 * A received message. Numbers are in the machine's byte order, and need no alignment.
 *
 * <p>Only the handler that it was passed to may use it, and only until that returns: the layer owns the bytes and
 * reuses this object. Copy what must last.
 */
@SuppressWarnings("ReferenceEquality") // A thread is its identity.
public final class Fragment {
    private static final int EXPIRED = -1;

    private final Endpoint endpoint;

    boolean endsRound;

    private final int source;
    private final RawSegment data = new RawSegment();
    private long offset;
    private int length = EXPIRED;
    private long header;

    /** The only thread that may read: another could still be reading when the provider frees the bytes. */
    private Thread thread = Thread.currentThread();

    Fragment(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.source = endpoint.rank();
    }

    void wrap(long header, MemorySegment segment, long offset, int length) {
        data.wrapOwned(segment, offset, length);
        if (thread != Thread.currentThread()) { // A store would cost a write barrier for each message.
            thread = Thread.currentThread();
        }
        this.header = header;
        this.offset = offset;
        this.length = length;
    }

    void expire() {
        length = EXPIRED;
    }

    /**
     * Says that the caller of progress has what it waited for, so this round may leave the sender's later messages where they
     * are. That spares a library from copying messages which it will ask for next. A provider may ignore it.
     */
    public void endRound() {
        endsRound = true;
    }

    /** Returns the rank that sent the message. */
    public int source() {
        return source;
    }

    /** Returns the endpoint that leads back to the context that sent the message, at its level. It may be kept. */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** Returns the sender's header. */
    public long header() {
        if (length == EXPIRED || thread != Thread.currentThread()) {
            throw expired();
        }
        return header;
    }

    /** Returns the number of bytes of payload. */
    public int length() {
        if (length == EXPIRED || thread != Thread.currentThread()) {
            throw expired();
        }
        return length;
    }

    /** Returns the byte at a position in the payload. */
    public byte getByte(int at) {
        return data.getByte(locate(at, Byte.BYTES));
    }

    /** Returns the four bytes at a position in the payload. */
    public int getInt(int at) {
        return data.getInt(locate(at, Integer.BYTES));
    }

    /** Returns the eight bytes at a position in the payload. */
    public long getLong(int at) {
        return data.getLong(locate(at, Long.BYTES));
    }

    /** Copies {@code length} bytes, from a position in the payload, into a segment. */
    public void get(int at, MemorySegment target, long targetOffset, int length) {
        data.get(locate(at, length), target, targetOffset, length);
    }

    /** Copies {@code count} elements, from a position in the payload, into an array of a numeric type or of char. */
    public void getArray(int at, Object array, int index, int count) {
        int shift = NumericArrays.shift(array);
        data.getBytes(locate(at, (long) count << shift), array, (long) index << shift, (long) count << shift);
    }

    /**
     * Copies {@code length} bytes, from a position in the payload, to a byte offset in any primitive array. The range
     * may split an element. In a boolean[], any byte but 0 is true.
     */
    public void getBytes(int at, Object array, long byteOffset, int length) {
        data.getBytes(locate(at, length), array, byteOffset, length);
    }

    /** Returns a new array with the whole payload. */
    public byte[] toByteArray() {
        byte[] bytes = new byte[length()];
        getBytes(0, bytes, 0, bytes.length);
        return bytes;
    }

    private long locate(int at, long bytes) {
        if ((at | bytes) < 0 || at + bytes > length || thread != Thread.currentThread()) {
            throw outside(at, bytes);
        }
        return offset + at;
    }

    private IndexOutOfBoundsException outside(int at, long bytes) {
        return new IndexOutOfBoundsException(
                bytes + " bytes at position " + at + " are outside a message of " + length() + " bytes");
    }

    private static IllegalStateException expired() {
        return new IllegalStateException(
                "a fragment is valid only in its handler, until that returns: copy what must last");
    }
}
