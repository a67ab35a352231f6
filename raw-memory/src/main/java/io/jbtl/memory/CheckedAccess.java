package io.jbtl.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The checked body of {@link RawSegment}. It is a class of its own so that a job that runs raw never links it. */
final class CheckedAccess {
    private static final VarHandle ALIGNED_LONG = ValueLayout.JAVA_LONG.varHandle();
    private static final VarHandle LONG_IN_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private CheckedAccess() {}

    static byte getByte(MemorySegment segment, long offset) {
        return segment.get(ValueLayout.JAVA_BYTE, offset);
    }

    static void putByte(MemorySegment segment, long offset, byte value) {
        segment.set(ValueLayout.JAVA_BYTE, offset, value);
    }

    static int getInt(MemorySegment segment, long offset) {
        return segment.get(ValueLayout.JAVA_INT_UNALIGNED, offset);
    }

    static void putInt(MemorySegment segment, long offset, int value) {
        segment.set(ValueLayout.JAVA_INT_UNALIGNED, offset, value);
    }

    static long getLong(MemorySegment segment, long offset) {
        return segment.get(ValueLayout.JAVA_LONG_UNALIGNED, offset);
    }

    static void putLong(MemorySegment segment, long offset, long value) {
        segment.set(ValueLayout.JAVA_LONG_UNALIGNED, offset, value);
    }

    static long getLongVolatile(MemorySegment segment, long offset) {
        return (long) ALIGNED_LONG.getVolatile(segment, offset);
    }

    static void putLongRelease(MemorySegment segment, long offset, long value) {
        ALIGNED_LONG.setRelease(segment, offset, value);
    }

    static void putLongVolatile(MemorySegment segment, long offset, long value) {
        ALIGNED_LONG.setVolatile(segment, offset, value);
    }

    static void putBytes(MemorySegment segment, long offset, Object array, long arrayOffset, long length) {
        // One word is the commonest small message, and a bulk copy costs several times as much.
        if (length == Long.BYTES && arrayOffset == (int) arrayOffset && array instanceof byte[] bytes) {
            putLong(segment, offset, (long) LONG_IN_BYTES.get(bytes, (int) arrayOffset));
        } else {
            ArrayBytes.toSegment(array, arrayOffset, segment, offset, length);
        }
    }

    static void getBytes(MemorySegment segment, long offset, Object array, long arrayOffset, long length) {
        if (length == Long.BYTES && arrayOffset == (int) arrayOffset && array instanceof byte[] bytes) {
            LONG_IN_BYTES.set(bytes, (int) arrayOffset, getLong(segment, offset));
        } else {
            ArrayBytes.fromSegment(segment, offset, array, arrayOffset, length);
        }
    }
}
