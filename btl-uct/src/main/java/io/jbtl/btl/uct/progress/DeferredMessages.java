package io.jbtl.btl.uct.progress;

import io.jbtl.btl.uct.link.AmRecords;
import io.jbtl.uct.AmHandler;
import io.jbtl.uct.RawMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Keeps active messages that arrive when no handler may run: inside a send to self, or while the service thread is
 * helping. Each is its length in 8 bytes and then its bytes, at a multiple of 8.
 */
final class DeferredMessages {
    private static final long FULL_BYTES = 1 << 20;
    private static final long FIRST_BYTES = 1 << 14;

    private MemorySegment filling = MemorySegment.NULL;
    private MemorySegment replaying = MemorySegment.NULL;
    private long used;

    void add(long address, int length) {
        long end = used + sizeOf(length);
        if (end > filling.byteSize()) {
            MemorySegment larger = Arena.ofAuto().allocate(Math.max(FIRST_BYTES, 2 * end), Long.BYTES);
            MemorySegment.copy(filling, 0, larger, 0, used);
            filling = larger;
        }
        AmRecords.put(filling.address() + used, length);
        MemorySegment.copy(RawMemory.ALL, address, RawMemory.ALL, filling.address() + used + Long.BYTES, length);
        used = end;
    }

    private static long sizeOf(int length) {
        return Long.BYTES + ((length + 7L) & -8);
    }

    boolean isEmpty() {
        return used == 0;
    }

    /** Returns whether whoever can stop adding should. */
    boolean isFull() {
        return used >= FULL_BYTES;
    }

    /** Hands over all that is kept, and returns how many. What the handler adds waits for the next call. */
    int replay(AmHandler handler) {
        MemorySegment batch = filling;
        filling = replaying;
        replaying = batch;
        long end = batch.address() + used;
        used = 0;
        int count = 0;
        for (long at = batch.address(); at < end; count++) {
            int length = (int) AmRecords.get(at);
            handler.onMessage(at + Long.BYTES, length);
            at += sizeOf(length);
        }
        return count;
    }
}
