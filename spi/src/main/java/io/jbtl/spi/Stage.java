package io.jbtl.spi;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Bounded room for the bytes of queued operations whose caller has its buffer back. It empties all at once. */
final class Stage {
    static final long FULL = -1;

    private static final int LEAST_BYTES = 64 * 1024;

    private final MemorySegment memory;
    private long used;
    private int users;

    Stage(int largest) {
        memory = Arena.ofAuto().allocate(Math.max(LEAST_BYTES, largest), Long.BYTES);
    }

    MemorySegment memory() {
        return memory;
    }

    /** Returns where {@code length} bytes would go, or {@link #FULL}. */
    long peek(int length) {
        return used + length <= memory.byteSize() ? used : FULL;
    }

    /** Makes the bytes that were written where {@link #peek} said into the buffer of {@code op}. */
    void assign(Op op, int length) {
        op.stage = this;
        op.segment = memory;
        op.position = used;
        used += length;
        users++;
    }

    void release() {
        if (--users == 0) {
            used = 0;
        }
    }
}
