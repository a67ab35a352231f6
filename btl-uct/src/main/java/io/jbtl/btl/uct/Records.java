package io.jbtl.btl.uct;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jbtl.discovery.params.UctParams;
import io.jbtl.spi.provider.Link;
import io.jbtl.uct.RawMemory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * How a message lies in an active message or a ring. Numbers are in the machine's byte order.
 *
 * <pre>
 * record:          | word:8 | header:8 | payload |
 * word, by bits:   | 63..54 tag | 53..0 length        | in an active message
 *                  | 63..54 tag | 53..32 length | 31..0 stamp | in a ring
 * active message:  | link's cookie:8 | record | record, at the next multiple of 8 | ...
 * </pre>
 */
final class Records {
    static final int HEAD = 16;
    static final int COOKIE = 8;
    static final int AM_OVERHEAD = UctParams.HEADER_BYTES;
    static final int MAX_PAYLOAD = Integer.MAX_VALUE - 64;

    /** The active message that carries records. */
    static final int AM_RECORDS = 0;

    /** The active message that only ends a sleep. */
    static final int AM_WAKE = 1;

    /** The reader offers a ring. The payload is a {@link RingOffer}. */
    static final int RING_OFFER = Link.TAGS;

    /** The reader wants its ring back. */
    static final int RING_RECALL = Link.TAGS + 1;

    /** The writer has left the ring. */
    static final int RING_RETURN = Link.TAGS + 2;

    /** In a ring: what follows comes after as many active messages as the header says. */
    static final int MARK = Link.TAGS + 3;

    /** In a ring: the next record is at the start. */
    static final int WRAP = Link.TAGS + 4;

    static final int TAG_SHIFT = 54;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private Records() {}

    static int tagOf(long word) {
        return (int) (word >>> TAG_SHIFT);
    }

    static long get(long address) {
        return RawMemory.ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    static void put(long address, long value) {
        RawMemory.ALL.set(JAVA_LONG_UNALIGNED, address, value);
    }

    static long wordAt(byte[] bytes, int offset) {
        return (long) WORDS.get(bytes, offset);
    }

    /** One number is the commonest small message, and a bulk copy of it costs several times as much. */
    static void copy(MemorySegment from, long offset, long address, int length) {
        if (length == Long.BYTES) {
            put(address, from.get(JAVA_LONG_UNALIGNED, offset));
        } else if (length == Integer.BYTES) {
            RawMemory.ALL.set(JAVA_INT_UNALIGNED, address, from.get(JAVA_INT_UNALIGNED, offset));
        } else {
            MemorySegment.copy(from, offset, RawMemory.ALL, address, length);
        }
    }
}
