package io.jbtl.uct;

import io.jbtl.memory.RawSegment;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;

/** Native memory by address. Nothing is checked: whoever passes an address vouches that it is mapped. */
public final class RawMemory {
    /** The whole address space, in the global scope: an address is an offset into it. */
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final RawSegment WORDS = RawSegment.ofOwned(ALL);

    private RawMemory() {}

    static long getLong(long address) {
        return WORDS.getLong(address);
    }

    static void putLong(long address, long value) {
        WORDS.putLong(address, value);
    }

    static int getInt(long address) {
        return WORDS.getInt(address);
    }

    static void putInt(long address, int value) {
        WORDS.putInt(address, value);
    }

    /** Reads a {@code size_t}, of which UCT's "unlimited" and its neighbours would be negative in Java. */
    static long getSize(long address) {
        long size = getLong(address);
        return size < 0 ? Long.MAX_VALUE : size;
    }

    static double getDouble(long address) {
        return Double.longBitsToDouble(getLong(address));
    }

    static String string(long address) {
        int length = 0;
        while (WORDS.getByte(address + length) != 0) {
            length++;
        }
        return new String(bytes(address, length), StandardCharsets.UTF_8);
    }

    public static byte[] bytes(long address, int length) {
        byte[] bytes = new byte[length];
        WORDS.getBytes(address, bytes, 0, length);
        return bytes;
    }

    public static void putBytes(long address, byte[] bytes) {
        WORDS.putBytes(address, bytes, 0, bytes.length);
    }
}
