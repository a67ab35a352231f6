package io.jbtl.spi.onesided;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Copies between any primitive array and a message, in the machine's byte order and without allocating. */
public final class ArrayCopies {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private ArrayCopies() {}

    public static ValueLayout layoutOf(Object array) {
        if (array instanceof byte[]) {
            return ValueLayout.JAVA_BYTE;
        } else if (array instanceof double[]) {
            return ValueLayout.JAVA_DOUBLE_UNALIGNED;
        } else if (array instanceof long[]) {
            return ValueLayout.JAVA_LONG_UNALIGNED;
        } else if (array instanceof int[]) {
            return ValueLayout.JAVA_INT_UNALIGNED;
        } else if (array instanceof float[]) {
            return ValueLayout.JAVA_FLOAT_UNALIGNED;
        } else if (array instanceof short[]) {
            return ValueLayout.JAVA_SHORT_UNALIGNED;
        } else if (array instanceof char[]) {
            return ValueLayout.JAVA_CHAR_UNALIGNED;
        }
        throw new IllegalArgumentException(
                "cannot copy a " + array.getClass().getSimpleName() + ": use an array of a numeric type or of char");
    }

    public static void read(MemorySegment from, long at, ValueLayout layout, Object array, int index, int count) {
        // One word is the commonest small message, and a bulk copy costs several times as much.
        if (count == 8 && array instanceof byte[] bytes) {
            WORDS.set(bytes, index, from.get(ValueLayout.JAVA_LONG_UNALIGNED, at));
        } else {
            MemorySegment.copy(from, layout, at, array, index, count);
        }
    }

    public static void write(Object array, int index, int count, ValueLayout layout, MemorySegment to, long at) {
        if (count == 8 && array instanceof byte[] bytes) {
            to.set(ValueLayout.JAVA_LONG_UNALIGNED, at, (long) WORDS.get(bytes, index));
        } else {
            MemorySegment.copy(array, index, to, layout, at, count);
        }
    }
}
