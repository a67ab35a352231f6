package io.jbtl.ring;

import static io.jbtl.ring.RingLayout.HEADER;
import static io.jbtl.ring.RingLayout.LENGTH_SHIFT;
import static io.jbtl.ring.RingLayout.LINE;
import static io.jbtl.ring.RingLayout.PAYLOAD;
import static io.jbtl.ring.RingLayout.RECORDS;
import static io.jbtl.ring.RingLayout.SLEEPING;
import static io.jbtl.ring.RingLayout.SLOT;
import static io.jbtl.ring.RingLayout.SLOT_PAYLOAD;
import static io.jbtl.ring.RingLayout.TAG_SHIFT;

import io.jbtl.memory.NativeWords;
import java.lang.foreign.MemorySegment;

/**
 * The writing end of a ring, for one thread at a time. The caller owns the memory, and must not call once it is gone.
 *
 * <p>{@link #tryWrite} and {@link #tryClaim} use only room that is already known to be free, and never read the
 * reader's cache line. When they refuse, call {@link #claim}, which looks again.
 */
public final class RingWriter {
    /** What a claim returns when there is no room. */
    public static final long REFUSED = -1;

    /** Fewer bytes than this between two waits are no burst. */
    private static final int LEAST_BURST = 256;

    private static final int MOST_PREPARED = 8192;

    /** The first lap is granted in such steps, so that the JIT has seen a refusal before it compiles the callers. */
    private static final int FIRST_LAP_STEP = 4096;

    private final NativeWords memory;

    /** The address of the first record. */
    private final long records;

    private final int size;
    private final int maxPayload;
    private final Runnable wakeReader;
    private long tail;
    private long burstStart;

    /** A record that ends at or before this position has room, and does not wrap. */
    private long limit;

    /** Before this position a slot may start with the last lap's payload, which could look like a record. */
    private long payloadUntil;

    /** {@code wakeReader} runs inside a write, once for each time that the reader has prepared to sleep. */
    public RingWriter(MemorySegment memory, Runnable wakeReader) {
        this.size = RingLayout.sizeOf(memory);
        this.memory = new NativeWords(memory);
        this.records = this.memory.base + RECORDS;
        this.maxPayload = RingLayout.maxPayload(size);
        this.wakeReader = wakeReader;
    }

    /** Returns whether a payload of this length can ever be written. */
    public boolean fits(int length) {
        return length <= maxPayload;
    }

    /** Returns the bytes written so far. */
    public long position() {
        return tail;
    }

    /** Writes a record of one word, or refuses. */
    public boolean tryWrite(int tag, long header, long word) {
        long at = tail;
        if (at >= limit) {
            return false;
        }
        memory.put(records + PAYLOAD + (at & (size - 1)), word);
        publish(tag, header, Long.BYTES, SLOT);
        return true;
    }

    /** Writes a record with a copy of bytes of any primitive array, whose bounds the caller has checked, or refuses. */
    public boolean tryWrite(int tag, long header, Object array, long byteOffset, int length) {
        long at = tail;
        int bytes = length <= SLOT_PAYLOAD ? SLOT : longRecordBytes(length);
        if (at + bytes > limit) {
            return false;
        }
        memory.putBytes(records + PAYLOAD + (at & (size - 1)), array, byteOffset, length);
        publish(tag, header, length, bytes);
        return true;
    }

    /** Returns the offset in the memory at which to write a payload, or {@link #REFUSED}. It need not be committed. */
    public long tryClaim(int length) {
        long at = tail;
        int bytes = length <= SLOT_PAYLOAD ? SLOT : longRecordBytes(length);
        return at + bytes > limit ? REFUSED : RECORDS + PAYLOAD + (at & (size - 1));
    }

    /** Also notes the slots that the payload will cover, now, since a claim may be filled and then given up. */
    private int longRecordBytes(int length) {
        if (length > maxPayload) {
            return Integer.MAX_VALUE;
        }
        int bytes = RingLayout.recordBytes(tail, length);
        payloadUntil = Math.max(payloadUntil, tail + bytes + size);
        return bytes;
    }

    /** Does {@link #tryClaim} for a length that {@link #fits}, and refuses only if the ring is full. */
    public long claim(int length) {
        long free = (memory.getAcquire(records - RECORDS + RingLayout.READ) & -SLOT) + size;
        int bytes = RingLayout.recordBytes(tail, length);
        long endOfLap = (tail | (size - 1)) + 1;
        if (tail + bytes > endOfLap) {
            if (endOfLap > free) {
                return REFUSED;
            }
            payloadUntil = endOfLap + size;
            publish(RingLayout.WRAP, 0, 0, (int) (endOfLap - tail));
            endOfLap += size;
        }
        limit = Math.min(Math.min(free, endOfLap), tail < size ? tail + bytes + FIRST_LAP_STEP : endOfLap);
        return tryClaim(length);
    }

    /** Shows the reader the record that was claimed last, whose payload has been written. */
    public void commit(int tag, long header, int length) {
        publish(tag, header, length, length <= SLOT_PAYLOAD ? SLOT : RingLayout.recordBytes(tail, length));
    }

    private void publish(int tag, long header, int length, int bytes) {
        NativeWords ring = memory;
        long at = tail;
        long record = records + (at & (size - 1));
        long next = at + bytes;
        tail = next;
        if (next < payloadUntil) {
            eraseFalseStamp(next);
        }
        ring.put(record + HEADER, header);
        ring.putRelease(record, (long) tag << TAG_SHIFT | (long) length << LENGTH_SHIFT | (at & 0xFFFF_FFFFL) | 1);
        if (ring.getAcquire(records - RECORDS + SLEEPING) != 0) {
            wake();
        }
    }

    private void eraseFalseStamp(long position) {
        long record = records + (position & (size - 1));
        if ((int) memory.get(record) == ((int) position | 1)) {
            memory.put(record, 0);
        }
    }

    private void wake() {
        memory.putVolatile(records - RECORDS + SLEEPING, 0);
        wakeReader.run();
    }

    /**
     * Makes the reader hold later records back until it has had {@code count} messages by another path. Returns false
     * if the ring is full.
     */
    public boolean tryMark(long count) {
        if (claim(0) == REFUSED) {
            return false;
        }
        publish(RingLayout.MARK, count, 0, SLOT);
        return true;
    }

    /** Makes {@link #tryWrite} and {@link #tryClaim} refuse until after the next {@link #claim} or mark. */
    public void pause() {
        limit = 0;
    }

    /**
     * Takes the cache lines for another burst like the last, for a caller with nothing else to do. The line that the
     * reader polls is left alone.
     */
    public void prepareForBurst() {
        long burst = tail - burstStart;
        burstStart = tail;
        if (burst >= LEAST_BURST) {
            long end = Math.min(tail + Math.min(burst, MOST_PREPARED), limit);
            RingLayout.touchLines(memory, size, (tail + 2 * LINE - 1) & -LINE, end);
        }
    }
}
