package io.jbtl.spi.fence;

import io.jbtl.spi.onesided.RmaOp;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Holds copies of eager puts and sends while they wait in the fence queue. Its space is reused once all of them have left. */
public final class StagingBuffer {
    public static final long FULL = -1;

    private static final int LEAST_BYTES = 64 * 1024;

    private final MemorySegment memory;
    private long used;
    private int users;

    public StagingBuffer(int largest) {
        memory = Arena.ofAuto().allocate(Math.max(LEAST_BYTES, largest), Long.BYTES);
    }

    public MemorySegment memory() {
        return memory;
    }

    /** Returns where {@code length} bytes would go, or {@link #FULL}. */
    public long peek(int length) {
        return used + length <= memory.byteSize() ? used : FULL;
    }

    /** Makes the bytes that were written where {@link #peek} said into the buffer of {@code op}. */
    public void assign(RmaOp op, int length) {
        op.staging = this;
        op.segment = memory;
        op.position = used;
        used += length;
        users++;
    }

    public void release() {
        if (--users == 0) {
            used = 0;
        }
    }
}
