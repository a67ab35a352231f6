package io.jbtl.mpi.datatype;

import io.jbtl.spi.Claim;
import io.jbtl.spi.Fragment;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The memory under a {@link TypedBuffer}, which is a primitive array or a segment, and the copies of one contiguous run
 * of it. Positions are in bytes from the start of the array or the segment. It is a superclass, and not a field, so that
 * a span is one object.
 */
abstract class BufferStorage {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    /** The array, or null if the memory is a segment. */
    @Nullable
    Object array;

    /** The segment. For an array it is a view that is made when it is first needed. */
    @Nullable
    MemorySegment segment;

    /** No segment can view a {@code boolean[]}, which is copied by element. */
    final MemorySegment segment() {
        if (segment == null) {
            segment = switch (array) {
                case byte[] a -> MemorySegment.ofArray(a);
                case double[] a -> MemorySegment.ofArray(a);
                case int[] a -> MemorySegment.ofArray(a);
                case long[] a -> MemorySegment.ofArray(a);
                case float[] a -> MemorySegment.ofArray(a);
                case short[] a -> MemorySegment.ofArray(a);
                case char[] a -> MemorySegment.ofArray(a);
                case null, default -> MemorySegment.NULL;
            };
        }
        return segment;
    }

    final void writeTo(Claim claim, int claimAt, long at, int length) {
        if (array instanceof boolean[]) {
            for (int i = 0; i < length; i++) {
                claim.putByte(claimAt + i, getByte(at + i));
            }
        } else if (length == Long.BYTES) {
            claim.putLong(claimAt, getWord(at));
        } else {
            claim.put(claimAt, segment(), at, length);
        }
    }

    final void readFrom(Fragment from, int fromAt, long at, int length) {
        if (array instanceof boolean[]) {
            for (int i = 0; i < length; i++) {
                setByte(at + i, from.getByte(fromAt + i));
            }
        } else if (length == Long.BYTES) {
            setWord(at, from.getLong(fromAt));
        } else if (length == Integer.BYTES) {
            setInt(at, from.getInt(fromAt));
        } else if (length != 0) {
            from.get(fromAt, segment(), at, length);
        }
    }

    final void copyFrom(BufferStorage from, long fromAt, long at, long length) {
        if (array instanceof boolean[] target && from.array instanceof boolean[] source) {
            System.arraycopy(source, (int) fromAt, target, (int) at, (int) length);
        } else if (array instanceof boolean[] || from.array instanceof boolean[]) {
            for (long i = 0; i < length; i++) {
                setByte(at + i, from.getByte(fromAt + i));
            }
        } else if (length == Long.BYTES) {
            setWord(at, from.getWord(fromAt));
        } else if (length != 0 && !(address(at) == from.address(fromAt) && hasBaseOf(from))) {
            MemorySegment.copy(from.segment(), fromAt, segment(), at, length);
        }
    }

    /** Returns where a position lies: in native memory, or else in its array. */
    final long address(long at) {
        return array != null ? at : segment().address() + at;
    }

    /** Returns whether both are native, or both lie in the same array. */
    @SuppressWarnings("ReferenceEquality") // Arrays are compared by identity.
    final boolean hasBaseOf(BufferStorage other) {
        return base() == other.base();
    }

    private @Nullable Object base() {
        return array != null || segment().isNative()
                ? array
                : segment().heapBase().orElse(segment());
    }

    private byte getByte(long at) {
        if (array instanceof boolean[] flags) {
            return (byte) (flags[(int) at] ? 1 : 0);
        }
        return segment().get(ValueLayout.JAVA_BYTE, at);
    }

    private void setByte(long at, byte value) {
        if (array instanceof boolean[] flags) {
            flags[(int) at] = value != 0;
        } else {
            segment().set(ValueLayout.JAVA_BYTE, at, value);
        }
    }

    // One word is the commonest small message, and going through a segment of unknown kind costs several times as much.
    final long getWord(long at) {
        if (array instanceof byte[] a) {
            return (long) WORDS.get(a, (int) at);
        } else if (array instanceof double[] a && (at & 7) == 0) {
            return Double.doubleToRawLongBits(a[(int) (at >> 3)]);
        } else if (array instanceof long[] a && (at & 7) == 0) {
            return a[(int) (at >> 3)];
        }
        return segment().get(ValueLayout.JAVA_LONG_UNALIGNED, at);
    }

    private void setWord(long at, long word) {
        if (array instanceof byte[] a) {
            WORDS.set(a, (int) at, word);
        } else if (array instanceof double[] a && (at & 7) == 0) {
            a[(int) (at >> 3)] = Double.longBitsToDouble(word);
        } else if (array instanceof long[] a && (at & 7) == 0) {
            a[(int) (at >> 3)] = word;
        } else {
            segment().set(ValueLayout.JAVA_LONG_UNALIGNED, at, word);
        }
    }

    private void setInt(long at, int value) {
        if (array instanceof byte[] a) {
            INTS.set(a, (int) at, value);
        } else if (array instanceof int[] a && (at & 3) == 0) {
            a[(int) (at >> 2)] = value;
        } else {
            segment().set(ValueLayout.JAVA_INT_UNALIGNED, at, value);
        }
    }
}
