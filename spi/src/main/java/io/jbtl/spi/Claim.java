package io.jbtl.spi;

import io.jbtl.memory.RawSegment;
import io.jbtl.spi.internal.NumericArrays;
import io.jbtl.spi.progress.ContextGuard;
import io.jbtl.spi.provider.Link;
import java.lang.foreign.MemorySegment;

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
    private final RawSegment data = new RawSegment();
    private ContextGuard.Lease lease = ContextGuard.NOBODY;
    private Link link;
    private long offset;
    private int length = ENDED;

    @SuppressWarnings("NullAway.Init") // The link is used only while the claim is open.
    Claim(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Opens the claim. The caller's entry into the context lasts until the claim ends. */
    @SuppressWarnings("ReferenceEquality") // It only saves a store.
    Claim open(ContextGuard.Lease lease, Link link, long offset, int length) {
        // Unconditional stores would cost write barriers for each message.
        if (this.lease != lease || this.link != link) {
            this.lease = lease;
            this.link = link;
        }
        data.wrapOwned(link.claimed(), offset, length);
        this.offset = offset;
        this.length = length;
        lease.beginClaim();
        return this;
    }

    /** Writes a byte at a position in the payload. */
    public Claim putByte(int at, byte value) {
        data.putByte(locate(at, Byte.BYTES), value);
        return this;
    }

    /** Writes four bytes at a position in the payload. */
    public Claim putInt(int at, int value) {
        data.putInt(locate(at, Integer.BYTES), value);
        return this;
    }

    /** Writes eight bytes at a position in the payload. */
    public Claim putLong(int at, long value) {
        data.putLong(locate(at, Long.BYTES), value);
        return this;
    }

    /** Copies {@code length} bytes of a segment to a position in the payload. */
    public Claim put(int at, MemorySegment source, long sourceOffset, int length) {
        data.put(locate(at, length), source, sourceOffset, length);
        return this;
    }

    /** Copies {@code count} elements of an array of a numeric type, or of char, to a position in the payload. */
    public Claim putArray(int at, Object array, int index, int count) {
        int shift = NumericArrays.shift(array);
        data.putBytes(locate(at, (long) count << shift), array, (long) index << shift, (long) count << shift);
        return this;
    }

    /**
     * Copies {@code length} bytes of any primitive array, from a byte offset in it, to a position in the payload. The
     * range may split an element. A boolean is one byte.
     */
    public Claim putBytes(int at, Object array, long byteOffset, int length) {
        data.putBytes(locate(at, length), array, byteOffset, length);
        return this;
    }

    /** Sends the message. It is accepted: a claim meets back-pressure only when it is made. */
    public void commit() {
        int bytes = length;
        if (bytes == ENDED || !lease.isMine()) {
            checkOpen();
        }
        length = ENDED;
        try {
            link.commit();
            endpoint.count(true, bytes);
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

    /** Aborts the claim if it is open. The caller made it, or the thread that did has died. */
    void discard() {
        if (length != ENDED) {
            length = ENDED;
            try {
                link.abort();
            } finally {
                lease.endClaim();
            }
        }
    }

    private long locate(int at, long bytes) {
        if ((at | bytes) < 0 || at + bytes > length || !lease.isMine()) {
            throw outside(at, bytes);
        }
        return offset + at;
    }

    private IndexOutOfBoundsException outside(int at, long bytes) {
        checkOpen();
        return new IndexOutOfBoundsException(
                bytes + " bytes at position " + at + " are outside a claim of " + length + " bytes");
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
