package io.jbtl.uct;

import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;

/** Zeroed native memory for the arguments of a call outside the data path. */
final class CallArena implements AutoCloseable {
    /** More than any struct that we pass needs, because they grow from release to release. */
    static final int STRUCT_ROOM = 1024;

    private final Arena arena = Arena.ofConfined();

    long allocate(long size) {
        return arena.allocate(size, 16).address();
    }

    long struct() {
        return allocate(STRUCT_ROOM);
    }

    long string(String text) {
        return padded(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Copies a peer's address or key. UCT is told no length, so one cut short must lead it into zeroes. */
    long padded(byte[] bytes) {
        long address = allocate((long) bytes.length + STRUCT_ROOM);
        RawMemory.putBytes(address, bytes);
        return address;
    }

    /** Calls {@code function(owner, buffer)} and returns the bytes that it wrote. */
    static byte[] fetch(String function, long owner, int length) {
        if (length == 0) {
            return new byte[0];
        }
        try (CallArena call = new CallArena()) {
            long buffer = call.allocate((long) length + STRUCT_ROOM);
            Ucx.check(function, function, owner, buffer);
            return RawMemory.bytes(buffer, length);
        }
    }

    @Override
    public void close() {
        arena.close();
    }
}
