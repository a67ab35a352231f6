package io.jbtl.btl.uct;

import io.jbtl.spi.provider.Link;

/** The writing end of a {@link Ring}. */
final class RingWriter {
    /** Less than this between two waits is no burst. */
    private static final int LEAST_BURST = 256;

    private static final int MOST_PREPARED = 8192;

    private final long base;
    private final long records;
    private final int size;
    private final int maxPayload;
    private long tail;
    private long burstStart;

    /** A record that ends at or before this position needs no further check. */
    private long limit;

    /** Before this position a slot may start with the last lap's payload, which could look like a record. */
    private long payloadUntil;

    RingWriter(long base, int size) {
        this.base = base;
        this.records = base + Ring.RECORDS;
        this.size = size;
        this.maxPayload = Ring.maxPayload(size);
    }

    boolean fits(int length) {
        return length <= maxPayload;
    }

    /** Writes a record of one word, the commonest small message, if it is known to have room. */
    boolean tryWord(int tag, long header, long payload) {
        long at = tail;
        if (at >= limit) {
            return false;
        }
        long address = next();
        Records.put(address + Records.HEAD, payload);
        publish(address, at, tag, header, Long.BYTES, Ring.SLOT);
        return true;
    }

    /**
     * Takes the cache lines for another burst like the last, for a caller with nothing else to do. The reader's next
     * line is left alone.
     */
    void prepareForBurst() {
        long burst = tail - burstStart;
        burstStart = tail;
        if (burst >= LEAST_BURST) {
            long end = Math.min(tail + Math.min(burst, MOST_PREPARED), limit);
            Ring.touchLines(records, size, (tail + 2 * Ring.LINE - 1) & -Ring.LINE, end);
        }
    }

    /** Returns the bytes written so far. */
    long position() {
        return tail;
    }

    /** Returns the address of the next record if it is known to have room, and otherwise {@link Link#REFUSED}. */
    long reserveQuickly(int length) {
        int bytes = Ring.bytesFor(tail, length);
        if (length > maxPayload || tail + bytes > limit) {
            return Link.REFUSED;
        }
        if (bytes > Ring.SLOT) { // Noted here, because a claim may be filled and then given up.
            payloadUntil = Math.max(payloadUntil, tail + bytes + size);
        }
        return next();
    }

    /** Makes {@link #reserveQuickly} refuse until after the next {@link #reserve}. */
    void pause() {
        limit = 0;
    }

    /** Returns the address of the next record, or {@link Link#REFUSED} if the ring is full. The length must fit. */
    long reserve(int length) {
        long free = Ring.getAcquire(base + Ring.READ) + size;
        int bytes = Ring.bytesFor(tail, length);
        if (tail + bytes > endOfLap()) {
            if (endOfLap() > free) {
                return Link.REFUSED;
            }
            payloadUntil = endOfLap() + size;
            publish(next(), tail, Records.WRAP, 0, 0, (int) (endOfLap() - tail));
        }
        limit = Math.min(free, endOfLap());
        return reserveQuickly(length);
    }

    private long endOfLap() {
        return (tail | (size - 1)) + 1;
    }

    private long next() {
        return Ring.slot(records + (tail & (size - 1)));
    }

    /** Shows the reader the record that was reserved last, whose payload has been written. */
    void publish(int tag, long header, int length) {
        publish(next(), tail, tag, header, length, Ring.bytesFor(tail, length));
    }

    private void publish(long address, long at, int tag, long header, int length, int bytes) {
        tail = at + bytes;
        if (tail < payloadUntil && (int) Records.get(next()) == Ring.stamp(tail)) {
            Records.put(next(), 0);
        }
        Records.put(address + Long.BYTES, header);
        Ring.setRelease(address, Ring.word(tag, length, at));
    }

    /** Returns whether the reader must be woken, which it then need not be again. */
    boolean takeSleeper() {
        if (Ring.getAcquire(Ring.slot(base) + Ring.SLEEPING) == 0) {
            return false;
        }
        Ring.setVolatile(base + Ring.SLEEPING, 0);
        return true;
    }
}
