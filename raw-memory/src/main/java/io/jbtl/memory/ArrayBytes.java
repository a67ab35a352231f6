package io.jbtl.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * Any primitive array as a row of bytes, in the machine's byte order. A boolean is one byte, and any byte but 0 is
 * true. Offsets and lengths count bytes and may split an element. Every method checks its bounds and the segment's
 * arena. Any thread may call it.
 */
public final class ArrayBytes {
    private static final boolean LITTLE_ENDIAN = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

    private ArrayBytes() {}

    /**
     * Returns the array's size in bytes.
     *
     * @throws IllegalArgumentException if it is not a primitive array
     */
    public static long size(Object array) {
        if (array instanceof byte[] a) {
            return a.length;
        } else if (array instanceof double[] a) {
            return (long) a.length << 3;
        } else if (array instanceof int[] a) {
            return (long) a.length << 2;
        } else if (array instanceof long[] a) {
            return (long) a.length << 3;
        }
        return sizeOfRarer(array);
    }

    private static long sizeOfRarer(Object array) {
        if (array instanceof float[] a) {
            return (long) a.length << 2;
        } else if (array instanceof char[] a) {
            return (long) a.length << 1;
        } else if (array instanceof short[] a) {
            return (long) a.length << 1;
        } else if (array instanceof boolean[] a) {
            return a.length;
        }
        throw notPrimitive(array);
    }

    /** Returns the binary logarithm of the size of the array's elements. */
    public static int shift(Object array) {
        if (array instanceof byte[] || array instanceof boolean[]) {
            return 0;
        } else if (array instanceof double[] || array instanceof long[]) {
            return 3;
        } else if (array instanceof int[] || array instanceof float[]) {
            return 2;
        } else if (array instanceof char[] || array instanceof short[]) {
            return 1;
        }
        throw notPrimitive(array);
    }

    private static IllegalArgumentException notPrimitive(Object array) {
        return new IllegalArgumentException(
                "cannot copy a " + array.getClass().getSimpleName() + ": use an array of a primitive type");
    }

    /** Copies from an array into a segment, without allocating. */
    public static void toSegment(Object array, long arrayOffset, MemorySegment target, long offset, long length) {
        copy(array, arrayOffset, target, offset, length, true);
    }

    /** Copies from a segment into an array, without allocating. */
    public static void fromSegment(MemorySegment source, long offset, Object array, long arrayOffset, long length) {
        copy(array, arrayOffset, source, offset, length, false);
    }

    /** Copies the whole elements in bulk, and the bytes before and after them one by one. */
    private static void copy(
            Object array, long arrayOffset, MemorySegment segment, long offset, long length, boolean toSegment) {
        Objects.checkFromIndexSize(arrayOffset, length, size(array));
        Objects.checkFromIndexSize(offset, length, segment.byteSize());
        int shift = shift(array);
        long head = array instanceof boolean[] ? length : Math.min(length, -arrayOffset & ((1 << shift) - 1));
        int count = (int) ((length - head) >> shift);
        if (count > 0) {
            int index = (int) ((arrayOffset + head) >> shift);
            if (toSegment) {
                MemorySegment.copy(array, index, segment, layout(array), offset + head, count);
            } else {
                MemorySegment.copy(segment, layout(array), offset + head, array, index, count);
            }
        }
        long tail = head + ((long) count << shift);
        if (head != 0 || tail != length) {
            copyEach(array, arrayOffset, segment, offset, head, toSegment);
            copyEach(array, arrayOffset + tail, segment, offset + tail, length - tail, toSegment);
        }
    }

    private static void copyEach(
            Object array, long arrayOffset, MemorySegment segment, long offset, long length, boolean toSegment) {
        for (long i = 0; i < length; i++) {
            if (toSegment) {
                segment.set(ValueLayout.JAVA_BYTE, offset + i, getByte(array, arrayOffset + i));
            } else {
                putByte(array, arrayOffset + i, segment.get(ValueLayout.JAVA_BYTE, offset + i));
            }
        }
    }

    /** Copies between two arrays of any types, or within one, as if through a third. Without the raw body, a copy that changes the type or splits an element makes two segments. */
    public static void copy(Object source, long sourceOffset, Object target, long targetOffset, long length) {
        Objects.checkFromIndexSize(sourceOffset, length, size(source));
        Objects.checkFromIndexSize(targetOffset, length, size(target));
        if (length == Long.BYTES && hasRuns(target)) { // One word is the commonest small message.
            RawSegment.UNSAFE.putLong(
                    target,
                    RawSegment.base(target) + targetOffset,
                    RawSegment.UNSAFE.getLong(source, RawSegment.base(source) + sourceOffset));
            return;
        }
        int shift = shift(source);
        if (source.getClass() == target.getClass()
                && ((sourceOffset | targetOffset | length) & ((1 << shift) - 1)) == 0) {
            System.arraycopy(source, (int) (sourceOffset >> shift), target, (int) (targetOffset >> shift), (int)
                    (length >> shift));
        } else if (!RawSegment.tryCopyArrays(source, sourceOffset, target, targetOffset, length)) {
            copyChecked(source, sourceOffset, target, targetOffset, length);
        }
    }

    private static void copyChecked(Object source, long sourceOffset, Object target, long targetOffset, long length) {
        if (!(source instanceof boolean[] || target instanceof boolean[])) {
            MemorySegment.copy(view(source), sourceOffset, view(target), targetOffset, length);
            return;
        }
        for (long i = 0; i < length; i++) {
            putByte(target, targetOffset + i, getByte(source, sourceOffset + i));
        }
    }

    /** Returns whether {@link #copyRuns} can take this array. */
    public static boolean hasRuns(Object array) {
        return RawSegment.USABLE && !(array instanceof boolean[]);
    }

    /**
     * Copies {@code count} runs of {@code run} bytes between two different arrays that {@link #hasRuns} allows. In each
     * array a run begins its stride after the last, which may be negative.
     */
    public static void copyRuns(
            Object source,
            long sourceOffset,
            long sourceStride,
            Object target,
            long targetOffset,
            long targetStride,
            int run,
            int count) {
        long from = checkRuns(source, sourceOffset, sourceStride, run, count);
        long to = checkRuns(target, targetOffset, targetStride, run, count);
        if (run == Long.BYTES) {
            for (int i = 0; i < count; i++, from += sourceStride, to += targetStride) {
                RawSegment.UNSAFE.putLong(target, to, RawSegment.UNSAFE.getLong(source, from));
            }
        } else {
            for (int i = 0; i < count; i++, from += sourceStride, to += targetStride) {
                RawSegment.copy(source, from, target, to, run);
            }
        }
    }

    private static long checkRuns(Object array, long offset, long stride, int run, int count) {
        if (!hasRuns(array)) {
            throw new IllegalArgumentException(
                    "cannot copy runs of a " + array.getClass().getSimpleName() + " here");
        }
        Objects.checkFromIndexSize(Math.addExact(offset, Math.multiplyExact(stride, count - 1)), run, size(array));
        return RawSegment.base(array) + Objects.checkFromIndexSize(offset, run, size(array));
    }

    /** Returns the eight bytes at an offset. */
    public static long getLong(Object array, long offset) {
        if (shift(array) == 3 && (offset & 7) == 0) {
            return getBits(array, (int) (offset >> 3));
        }
        long word = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            word |= (getByte(array, offset + i) & 0xffL) << bitOf(i, 3);
        }
        return word;
    }

    /** Returns a new segment on an array of any primitive type but boolean. */
    public static MemorySegment view(Object array) {
        if (array instanceof byte[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof double[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof int[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof long[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof float[] a) {
            return MemorySegment.ofArray(a);
        }
        return array instanceof char[] a ? MemorySegment.ofArray(a) : MemorySegment.ofArray((short[]) array);
    }

    private static ValueLayout layout(Object array) {
        if (array instanceof byte[]) {
            return ValueLayout.JAVA_BYTE;
        } else if (array instanceof double[]) {
            return ValueLayout.JAVA_DOUBLE_UNALIGNED;
        } else if (array instanceof int[]) {
            return ValueLayout.JAVA_INT_UNALIGNED;
        } else if (array instanceof long[]) {
            return ValueLayout.JAVA_LONG_UNALIGNED;
        } else if (array instanceof float[]) {
            return ValueLayout.JAVA_FLOAT_UNALIGNED;
        }
        return array instanceof char[] ? ValueLayout.JAVA_CHAR_UNALIGNED : ValueLayout.JAVA_SHORT_UNALIGNED;
    }

    private static byte getByte(Object array, long offset) {
        int shift = shift(array);
        return (byte) (getBits(array, (int) (offset >> shift)) >>> bitOf(offset, shift));
    }

    private static void putByte(Object array, long offset, byte value) {
        int shift = shift(array);
        int index = (int) (offset >> shift);
        int bit = bitOf(offset, shift);
        putBits(array, index, (getBits(array, index) & ~(0xffL << bit)) | (value & 0xffL) << bit);
    }

    /** Returns where the byte at an offset lies in its element's value. */
    private static int bitOf(long offset, int shift) {
        return ((int) (LITTLE_ENDIAN ? offset : ~offset) & ((1 << shift) - 1)) * Byte.SIZE;
    }

    private static long getBits(Object array, int index) {
        if (array instanceof boolean[] a) {
            return a[index] ? 1 : 0;
        } else if (array instanceof byte[] a) {
            return a[index];
        } else if (array instanceof double[] a) {
            return Double.doubleToRawLongBits(a[index]);
        } else if (array instanceof int[] a) {
            return a[index];
        } else if (array instanceof long[] a) {
            return a[index];
        } else if (array instanceof float[] a) {
            return Float.floatToRawIntBits(a[index]);
        } else if (array instanceof char[] a) {
            return a[index];
        }
        return ((short[]) array)[index];
    }

    private static void putBits(Object array, int index, long bits) {
        if (array instanceof boolean[] a) {
            a[index] = bits != 0;
        } else if (array instanceof byte[] a) {
            a[index] = (byte) bits;
        } else if (array instanceof double[] a) {
            a[index] = Double.longBitsToDouble(bits);
        } else if (array instanceof int[] a) {
            a[index] = (int) bits;
        } else if (array instanceof long[] a) {
            a[index] = bits;
        } else if (array instanceof float[] a) {
            a[index] = Float.intBitsToFloat((int) bits);
        } else if (array instanceof char[] a) {
            a[index] = (char) bits;
        } else {
            ((short[]) array)[index] = (short) bits;
        }
    }
}
