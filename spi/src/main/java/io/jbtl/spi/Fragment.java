package io.jbtl.spi;

import io.jbtl.spi.onesided.ArrayCopies;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * A received message. Numbers are in the machine's byte order, and need no alignment.
 *
 * <p>Only the handler that it was passed to may use it, and only until that returns: the layer owns the bytes and
 * reuses this object. Copy what must last.
 */
public final class Fragment {
    private static final int EXPIRED = -1;

    private final Endpoint endpoint;
    private final int source;
    private MemorySegment data = MemorySegment.NULL;
    private long offset;
    private int length = EXPIRED;
    private long header;
    private Thread thread = Thread.currentThread();

    Fragment(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.source = endpoint.rank();
    }

    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"}) // It only saves a store.
    void wrap(long header, MemorySegment data, long offset, int length) {
        if (this.data != data) { // A store would cost a write barrier for each message.
            this.data = data;
        }
        if (!onItsThread()) {
            thread = Thread.currentThread();
        }
        this.header = header;
        this.offset = offset;
        this.length = length;
    }

    void expire() {
        length = EXPIRED;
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
        checkValid();
        return header;
    }

    /** Returns the number of bytes of payload. */
    public int length() {
        checkValid();
        return length;
    }

    /** Returns the byte at a position in the payload. */
    public byte getByte(int at) {
        return data.get(ValueLayout.JAVA_BYTE, locate(at, Byte.BYTES));
    }

    /** Returns the four bytes at a position in the payload. */
    public int getInt(int at) {
        return data.get(ValueLayout.JAVA_INT_UNALIGNED, locate(at, Integer.BYTES));
    }

    /** Returns the eight bytes at a position in the payload. */
    public long getLong(int at) {
        return data.get(ValueLayout.JAVA_LONG_UNALIGNED, locate(at, Long.BYTES));
    }

    /** Copies {@code length} bytes, from a position in the payload, into a segment. */
    public void get(int at, MemorySegment target, long targetOffset, int length) {
        MemorySegment.copy(data, locate(at, length), target, targetOffset, length);
    }

    /** Copies {@code count} elements, from a position in the payload, into an array of a numeric type or of char. */
    public void getArray(int at, Object array, int index, int count) {
        ValueLayout layout = ArrayCopies.layoutOf(array);
        ArrayCopies.read(data, locate(at, count * layout.byteSize()), layout, array, index, count);
    }

    /** Returns a new array with the whole payload. */
    public byte[] toByteArray() {
        byte[] bytes = new byte[length()];
        getArray(0, bytes, 0, bytes.length);
        return bytes;
    }

    private long locate(int at, long bytes) {
        if (at < 0 || bytes < 0 || at + bytes > length || !onItsThread()) {
            throw outside(at, bytes);
        }
        return offset + at;
    }

    private IndexOutOfBoundsException outside(int at, long bytes) {
        return new IndexOutOfBoundsException(
                bytes + " bytes at position " + at + " are outside a message of " + length() + " bytes");
    }

    /** Another thread could still be reading when the provider frees the bytes. */
    @SuppressWarnings("ReferenceEquality") // A thread is its identity.
    private boolean onItsThread() {
        return thread == Thread.currentThread();
    }

    private void checkValid() {
        if (length == EXPIRED || !onItsThread()) {
            throw new IllegalStateException(
                    "a fragment is valid only in its handler, until that returns: copy what must last");
        }
    }
}
