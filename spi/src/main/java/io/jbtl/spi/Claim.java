package io.jbtl.spi;

import io.jbtl.spi.onesided.ArrayCopies;
import io.jbtl.spi.progress.ContextGuard;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Room for one message in the transport's own memory. Fill all of it, then {@link #commit}; {@link #close} without a
 * commit sends nothing. Numbers are in the machine's byte order, and need no alignment.
 *
 * <p>Only the thread that made the claim may use it, and it may do nothing else with the context until the claim ends.
 * The layer owns the memory and reuses this object.
 */
public final class Claim implements AutoCloseable {
    private static final int ENDED = -1;

    private final Endpoint endpoint;
    private ContextGuard.Lease lease = ContextGuard.NOBODY;
    private MemorySegment data = MemorySegment.NULL;
    private long offset;
    private int length = ENDED;

    Claim(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"}) // It only saves a store.
    Claim open(ContextGuard.Lease lease, MemorySegment data, long offset, int length) {
        // Unconditional stores would cost two write barriers for each message.
        if (this.lease != lease) {
            this.lease = lease;
        }
        if (this.data != data) {
            this.data = data;
        }
        this.offset = offset;
        this.length = length;
        lease.beginClaim();
        return this;
    }

    /** Writes a byte at a position in the payload. */
    public Claim putByte(int at, byte value) {
        data.set(ValueLayout.JAVA_BYTE, locate(at, Byte.BYTES), value);
        return this;
    }

    /** Writes four bytes at a position in the payload. */
    public Claim putInt(int at, int value) {
        data.set(ValueLayout.JAVA_INT_UNALIGNED, locate(at, Integer.BYTES), value);
        return this;
    }

    /** Writes eight bytes at a position in the payload. */
    public Claim putLong(int at, long value) {
        data.set(ValueLayout.JAVA_LONG_UNALIGNED, locate(at, Long.BYTES), value);
        return this;
    }

    /** Copies {@code length} bytes of a segment to a position in the payload. */
    public Claim put(int at, MemorySegment source, long sourceOffset, int length) {
        MemorySegment.copy(source, sourceOffset, data, locate(at, length), length);
        return this;
    }

    /** Copies {@code count} elements of an array of a numeric type, or of char, to a position in the payload. */
    public Claim putArray(int at, Object array, int index, int count) {
        ValueLayout layout = ArrayCopies.layoutOf(array);
        ArrayCopies.write(array, index, count, layout, data, locate(at, count * layout.byteSize()));
        return this;
    }

    /** Sends the message. It is accepted: a claim meets back-pressure only when it is made. */
    public void commit() {
        checkOpen();
        int bytes = length;
        length = ENDED;
        try {
            endpoint.commitClaim(bytes);
        } finally {
            lease.endClaim();
        }
    }

    /** Gives the room back, unless the claim has ended already. */
    @Override
    public void close() {
        if (length != ENDED && lease.isMine()) {
            discard();
        }
    }

    /** Ends the claim if it is open, for a thread that has the right to. */
    void discard() {
        if (length != ENDED) {
            length = ENDED;
            try {
                endpoint.abortClaim();
            } finally {
                lease.endClaim();
            }
        }
    }

    private long locate(int at, long bytes) {
        if (at < 0 || bytes < 0 || at + bytes > length || !lease.isMine()) {
            checkOpen();
            throw new IndexOutOfBoundsException(
                    bytes + " bytes at position " + at + " are outside a claim of " + length + " bytes");
        }
        return offset + at;
    }

    private void checkOpen() {
        if (length == ENDED) {
            throw new IllegalStateException("this claim has ended: make a new one with tryClaim");
        }
        if (!lease.isMine()) {
            throw new IllegalStateException("a claim belongs to the thread that made it");
        }
    }
}
