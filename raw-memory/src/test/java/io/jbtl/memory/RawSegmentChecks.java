package io.jbtl.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The program that {@link RawSegmentTest} runs. Its model of an array's bytes is {@link ByteBuffer}'s. */
final class RawSegmentChecks {
    private static final int SIZE = 96;
    private static final List<Class<?>> TYPES = List.of(
            boolean.class, byte.class, short.class, char.class, int.class, float.class, long.class, double.class);

    private final Random random = new Random(15);
    private final MemorySegment segment = Arena.global().allocate(SIZE, Long.BYTES);
    private final RawSegment buffer = RawSegment.ofOwned(segment);

    public static void main(String[] args) {
        RawSegmentChecks checks = new RawSegmentChecks();
        checks.wordsLandWhereTheSegmentSeesThem();
        for (int round = 0; round < 5000; round++) {
            checks.copiesMoveExactlyTheirBytes();
        }
        checks.copiesOutsideEitherSideAreRefused();
        checks.aSegmentThatCanDieKeepsItsChecks();
        checks.copiesAllocateNothing();
        System.out.println("passed, raw " + checks.buffer.isRaw());
    }

    private void wordsLandWhereTheSegmentSeesThem() {
        ByteBuffer view = segment.asByteBuffer().order(ByteOrder.nativeOrder());
        buffer.fill(1, SIZE - 2, (byte) 9);
        check(view.get(0) == 0 && view.get(1) == 9 && view.get(SIZE - 2) == 9 && view.get(SIZE - 1) == 0, "fill");
        buffer.putByte(0, (byte) -3);
        buffer.putInt(1, -4);
        buffer.putLong(5, Long.MIN_VALUE + 5);
        buffer.putLongRelease(16, -6);
        buffer.putLongVolatile(24, -7);
        check(view.get(0) == -3 && buffer.getByte(0) == -3, "byte");
        check(view.getInt(1) == -4 && buffer.getInt(1) == -4, "int");
        check(view.getLong(5) == Long.MIN_VALUE + 5 && buffer.getLong(5) == Long.MIN_VALUE + 5, "long");
        check(view.getLong(16) == -6 && view.getLong(24) == -7 && buffer.getLongAcquire(24) == -7, "ordered");
    }

    private void copiesMoveExactlyTheirBytes() {
        int length = random.nextInt(random.nextBoolean() ? 10 : SIZE + 1);
        int from = random.nextInt(SIZE - length + 1);
        int to = random.nextInt(SIZE - length + 1);
        Object array = randomArray();
        byte[] memory = new byte[SIZE];
        random.nextBytes(memory);
        MemorySegment.copy(memory, 0, segment, JAVA_BYTE, 0, SIZE);

        byte[] expected = afterCopy(memory, from, array, to, length);
        buffer.getBytes(from, array, to, length);
        check(Arrays.equals(bytesOf(array), expected), "getBytes");

        array = randomArray();
        expected = afterCopy(bytesOf(array), from, memory, to, length);
        buffer.putBytes(to, array, from, length);
        check(Arrays.equals(segment.toArray(JAVA_BYTE), expected), "putBytes");

        Object target = random.nextInt(4) == 0 ? array : randomArray();
        expected = afterCopy(bytesOf(array), from, target, to, length);
        ArrayBytes.copy(array, from, target, to, length);
        check(Arrays.equals(bytesOf(target), expected), "copy");
    }

    private static byte[] afterCopy(byte[] source, int from, Object target, int to, int length) {
        byte[] bytes = bytesOf(target);
        for (int i = 0; i < length; i++) {
            bytes[to + i] = target instanceof boolean[] && source[from + i] != 0 ? 1 : source[from + i];
        }
        return bytes;
    }

    private void copiesOutsideEitherSideAreRefused() {
        long[][] bad = {
            {-1, 0, 8},
            {0, -1, 8},
            {0, 0, -1},
            {SIZE - 7, 0, 8},
            {0, SIZE - 7, 8},
            {0, 1L << 32, 8},
            {Long.MAX_VALUE, 0, 8},
            {0, Long.MAX_VALUE, 8},
            {1, 1, Long.MAX_VALUE},
            {SIZE + 1, 0, 0}
        };
        for (Class<?> type : TYPES) {
            Object array = newArray(type);
            check(ArrayBytes.size(array) == SIZE, "size");
            for (long[] b : bad) {
                refused(IndexOutOfBoundsException.class, () -> buffer.putBytes(b[0], array, b[1], b[2]));
                refused(IndexOutOfBoundsException.class, () -> buffer.getBytes(b[0], array, b[1], b[2]));
                refused(
                        IndexOutOfBoundsException.class,
                        () -> ArrayBytes.copy(array, b[0], new byte[SIZE], b[1], b[2]));
            }
        }
        refused(IndexOutOfBoundsException.class, () -> buffer.fill(1, SIZE, (byte) 0));
        refused(IllegalArgumentException.class, () -> buffer.getBytes(0, new Object[8], 0, 8));
        refused(IllegalArgumentException.class, () -> buffer.putBytes(0, "a string", 0, 0));
    }

    private void aSegmentThatCanDieKeepsItsChecks() {
        MemorySegment direct = MemorySegment.ofBuffer(ByteBuffer.allocateDirect(16));
        buffer.putLong(0, 42);
        buffer.get(0, direct, 8, 8);
        RawSegment.copyBetween(direct, 8, direct, 4, 8);
        buffer.put(8, direct, 4, 8);
        check(buffer.getLong(8) == 42 && RawSegment.cannotBeClosed(direct), "a direct buffer");
        refused(IndexOutOfBoundsException.class, () -> buffer.get(0, direct, 9, 8));
        refused(IndexOutOfBoundsException.class, () -> buffer.put(SIZE - 7, direct, 0, 8));
        refused(IllegalArgumentException.class, () -> buffer.get(0, direct.asReadOnly(), 0, 8));
        Arena arena = Arena.ofShared();
        MemorySegment dead = MemorySegment.ofBuffer(arena.allocate(8).asByteBuffer());
        arena.close();
        refused(IllegalStateException.class, () -> buffer.put(0, dead, 0, 8));
        refused(IllegalStateException.class, () -> buffer.get(0, dead, 0, 8));
        refused(IllegalStateException.class, () -> RawSegment.copyBetween(dead, 0, direct, 0, 8));
        RawSegment view = RawSegment.ofOwned(segment.asReadOnly());
        refused(IllegalArgumentException.class, () -> view.putLong(0, 1));
        view.wrapOwned(MemorySegment.ofArray(new long[] {42}));
        check(view.getLong(0) == 42, "a heap segment");
    }

    private void copiesAllocateNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Object[] arrays = TYPES.stream().map(RawSegmentChecks::newArray).toArray();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 5; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (Object array : arrays) {
                for (int length = 0; length < SIZE - 3; length++) {
                    buffer.putBytes(1, array, 3, length);
                    buffer.getBytes(1, array, 3, length);
                }
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        check(least == 0, least + " bytes allocated");
    }

    private static Object newArray(Class<?> type) {
        return Array.newInstance(type, SIZE / bytesOf(Array.newInstance(type, 1)).length);
    }

    private Object randomArray() {
        Object array = newArray(TYPES.get(random.nextInt(TYPES.size())));
        for (int i = 0; i < Array.getLength(array); i++) {
            switch (array) {
                case boolean[] a -> a[i] = random.nextBoolean();
                case byte[] a -> a[i] = (byte) random.nextInt();
                case short[] a -> a[i] = (short) random.nextInt();
                case char[] a -> a[i] = (char) random.nextInt();
                case int[] a -> a[i] = random.nextInt();
                case float[] a -> a[i] = Float.intBitsToFloat(random.nextInt());
                case long[] a -> a[i] = random.nextLong();
                default -> ((double[]) array)[i] = Double.longBitsToDouble(random.nextLong());
            }
        }
        return array;
    }

    private static byte[] bytesOf(Object array) {
        ByteBuffer out = ByteBuffer.allocate(SIZE).order(ByteOrder.nativeOrder());
        for (int i = 0; i < Array.getLength(array); i++) {
            switch (array) {
                // Xor shows a boolean that is neither 0 nor 1.
                case boolean[] a -> out.put((byte) (a[i] ? (a[i] ^ true ? 2 : 1) : 0));
                case byte[] a -> out.put(a[i]);
                case short[] a -> out.putShort(a[i]);
                case char[] a -> out.putChar(a[i]);
                case int[] a -> out.putInt(a[i]);
                case float[] a -> out.putFloat(a[i]);
                case long[] a -> out.putLong(a[i]);
                default -> out.putDouble(((double[]) array)[i]);
            }
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    private static void refused(Class<? extends RuntimeException> expected, Runnable call) {
        try {
            call.run();
        } catch (RuntimeException e) {
            check(expected.isInstance(e), e.toString());
            return;
        }
        throw new AssertionError("no " + expected);
    }

    private static void check(boolean holds, String what) {
        if (!holds) {
            throw new AssertionError(what);
        }
    }
}
