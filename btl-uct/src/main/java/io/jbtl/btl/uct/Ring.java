package io.jbtl.btl.uct;

import io.jbtl.uct.RawMemory;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * The layout of a ring: memory of the reader's that one writer maps, and that both use with no native call.
 *
 * <pre>
 * | 0: bytes read so far | 128: 1 while the reader may sleep | 256: records, each at a multiple of 32 ... |
 * </pre>
 *
 * The reader polls the word of the next record, not a separate tail, so a small message crosses in one cache line. A
 * word counts only if it bears the stamp of its position, which differs from lap to lap, so the reader need not
 * clear every slot.
 */
final class Ring {
    static final int READ = 0;
    static final int SLEEPING = 128;
    static final int RECORDS = 256;
    static final int LINE = 64;
    static final int SLOT = 32;
    static final int SLOT_PAYLOAD = SLOT - Records.HEAD;
    static final int MIN_SIZE = 256;
    static final int MAX_SIZE = 1 << 30;
    static final int LENGTH_MASK = (1 << 22) - 1;

    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle().withInvokeExactBehavior();

    private Ring() {}

    /** Half the ring, so that a record always fits once the reader has caught up. */
    static int maxPayload(int size) {
        return Math.min(size / 2 - Records.HEAD, LENGTH_MASK);
    }

    /** A record of one cache line, or of many, is padded to the end of a line, so that the next like it starts one. */
    static int bytesFor(long position, int payload) {
        int bytes = (payload + Records.HEAD + SLOT - 1) & -SLOT;
        return bytes == LINE || bytes >= 8 * LINE ? bytes + ((int) (position + bytes) & SLOT) : bytes;
    }

    /**
     * Returns a record's address unchanged, in a form from which the compiler sees that it is in bounds and aligned.
     */
    static long slot(long address) {
        return address & ((1L << 62) - SLOT);
    }

    /** Writes a zero to the start of each cache line from {@code from}, which is the start of one, up to {@code to}. */
    static void touchLines(long records, int size, long from, long to) {
        for (long position = from; position < to; ) {
            int offset = (int) position & (size - 1);
            int bytes = (int) Math.min(to - position, size - offset);
            long start = slot(records + offset);
            for (int at = 0; at < bytes; at += LINE) {
                Records.put(start + at, 0);
            }
            position += bytes;
        }
    }

    static int stamp(long position) {
        return (int) position | 1;
    }

    static long word(int tag, int length, long position) {
        return (long) tag << Records.TAG_SHIFT | (long) length << 32 | Integer.toUnsignedLong(stamp(position));
    }

    static int lengthOf(long word) {
        return (int) (word >>> 32) & LENGTH_MASK;
    }

    static long getAcquire(long address) {
        return (long) WORD.getAcquire(RawMemory.ALL, address);
    }

    static void setRelease(long address, long value) {
        WORD.setRelease(RawMemory.ALL, address, value);
    }

    static void setVolatile(long address, long value) {
        WORD.setVolatile(RawMemory.ALL, address, value);
    }
}
