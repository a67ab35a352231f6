package io.jbtl.uct;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Native memory by address. Nothing is checked: whoever passes an address vouches that it is mapped. */
public final class RawMemory {
    /** The whole address space, in the global scope: an address is an offset into it. */
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private RawMemory() {}

    static long getLong(long address) {
        return ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    static void putLong(long address, long value) {
        ALL.set(JAVA_LONG_UNALIGNED, address, value);
    }

    static int getInt(long address) {
        return ALL.get(JAVA_INT_UNALIGNED, address);
    }

    static void putInt(long address, int value) {
        ALL.set(JAVA_INT_UNALIGNED, address, value);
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
        return ALL.getString(address);
    }

    static byte[] bytes(long address, int length) {
        return ALL.asSlice(address, length).toArray(JAVA_BYTE);
    }
}
