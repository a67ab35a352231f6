package io.jbtl.bootstrap.pmix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * C's structs and strings. They are reached through byte buffers, because the first use of a segment's own accessors
 * links method handles for tens of milliseconds.
 */
final class CMemory {
    private CMemory() {}

    /** Zeroed memory for a struct. */
    static long allocate(Arena arena, long size) {
        return arena.allocate(size, Long.BYTES).address();
    }

    /** A copy of the bytes, and a NUL after them. */
    static long copy(Arena arena, byte[] bytes) {
        long address = allocate(arena, bytes.length + 1L);
        at(address, bytes.length).put(bytes);
        return address;
    }

    static long copy(Arena arena, String text) {
        return copy(arena, text.getBytes(UTF_8));
    }

    static ByteBuffer at(long address, long size) {
        return MemorySegment.ofAddress(address).reinterpret(size).asByteBuffer().order(ByteOrder.nativeOrder());
    }

    static byte[] bytes(long address, int count) {
        byte[] bytes = new byte[count];
        at(address, count).get(bytes);
        return bytes;
    }

    /** The string up to its NUL, or its first {@code limit} bytes. */
    static String string(long address, int limit) {
        if (address == 0) {
            return "";
        }
        ByteBuffer memory = at(address, limit);
        int length = 0;
        while (length < limit && memory.get(length) != 0) {
            length++;
        }
        return new String(bytes(address, length), UTF_8);
    }
}
