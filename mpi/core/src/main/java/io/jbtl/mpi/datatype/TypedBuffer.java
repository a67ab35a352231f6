package io.jbtl.mpi.datatype;

import io.jbtl.mpi.Span;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.Outcome;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one kind of {@link Span}, and the copies into and out of it. Offsets are in bytes from its start. */
public final class TypedBuffer implements Span, DataSink {
    public static final TypedBuffer EMPTY = of(new byte[0]);

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final Thread STRANGER = Thread.ofPlatform().unstarted(() -> {});

    /** The array that was given, or null. No segment can view a {@code boolean[]}, which is copied by element. */
    private final @Nullable Object array;

    private final MemorySegment segment;
    private final ElementType type;
    private final long start;
    private final long bytes;

    private TypedBuffer(@Nullable Object array, MemorySegment segment, ElementType type, long start, long bytes) {
        this.array = array;
        this.segment = segment;
        this.type = type;
        this.start = start;
        this.bytes = bytes;
    }

    public static TypedBuffer of(Object memory) {
        return switch (memory) {
            case byte[] a -> whole(a, MemorySegment.ofArray(a), ElementType.BYTE);
            case double[] a -> whole(a, MemorySegment.ofArray(a), ElementType.DOUBLE);
            case int[] a -> whole(a, MemorySegment.ofArray(a), ElementType.INT);
            case long[] a -> whole(a, MemorySegment.ofArray(a), ElementType.LONG);
            case float[] a -> whole(a, MemorySegment.ofArray(a), ElementType.FLOAT);
            case short[] a -> whole(a, MemorySegment.ofArray(a), ElementType.SHORT);
            case char[] a -> whole(a, MemorySegment.ofArray(a), ElementType.CHAR);
            case boolean[] a -> new TypedBuffer(a, MemorySegment.NULL, ElementType.BOOLEAN, 0, a.length);
            case ByteBuffer b -> whole(null, MemorySegment.ofBuffer(b), ElementType.BYTE);
            case MemorySegment s -> whole(null, s, ElementType.BYTE);
            default ->
                throw new IllegalArgumentException("a " + memory.getClass().getSimpleName()
                        + " is no span: use a primitive array of one dimension, a ByteBuffer or a MemorySegment");
        };
    }

    public static TypedBuffer of(MemorySegment segment, ValueLayout element) {
        ElementType type = ElementType.of(element);
        if (segment.byteSize() % type.bytes() != 0) {
            throw new IllegalArgumentException(segment.byteSize() + " bytes are no whole number of " + type + "s");
        }
        return whole(null, segment, type);
    }

    private static TypedBuffer whole(@Nullable Object array, MemorySegment segment, ElementType type) {
        return new TypedBuffer(array, segment, type, 0, segment.byteSize());
    }

    /** Returns fresh memory of at least {@code bytes}, which the collector frees. */
    public static TypedBuffer allocate(long bytes) {
        long words = Math.ceilDiv(bytes, Long.BYTES);
        return words < 1 << 27 ? of(new long[(int) words]) : of(Arena.ofAuto().allocate(bytes, Long.BYTES));
    }

    @Override
    public long count() {
        return bytes / type.bytes();
    }

    @Override
    public long bytes() {
        return bytes;
    }

    /** Returns the packed size of one of the items that {@link #count} counts. */
    public long itemBytes() {
        return type.bytes();
    }

    public ElementType type() {
        return type;
    }

    @Override
    public TypedBuffer slice(long index, long count) {
        Objects.checkFromIndexSize(index, count, count());
        return new TypedBuffer(array, segment, type, start + index * type.bytes(), count * type.bytes());
    }

    /** Refuses memory that an operation could not use, while the caller can still be told directly. */
    public void check(boolean written, boolean anyThread) {
        if (array == null) {
            checkSegment(written, anyThread);
        }
    }

    private void checkSegment(boolean written, boolean anyThread) {
        if (written && segment.isReadOnly()) {
            throw new IllegalArgumentException("cannot receive into read-only memory");
        }
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("the arena of this span is closed");
        }
        if (!segment.isAccessibleBy(anyThread ? STRANGER : Thread.currentThread())) {
            throw new IllegalArgumentException(
                    "this span is confined to one thread, and another may have to copy it: use Arena.ofShared()");
        }
    }

    public boolean isNative() {
        return array == null && segment.isNative();
    }

    /** Returns where it starts: in native memory, or else in its array. */
    public long address() {
        return segment.address() + start;
    }

    /** Returns whether the two share a byte. */
    public boolean overlaps(TypedBuffer other) {
        long from = address();
        long otherFrom = other.address();
        return from < otherFrom + other.bytes && otherFrom < from + bytes && hasBaseOf(other);
    }

    @SuppressWarnings("ReferenceEquality") // Arrays are compared by identity.
    private boolean hasBaseOf(TypedBuffer other) {
        return base() == other.base();
    }

    private @Nullable Object base() {
        return array != null || segment.isNative() ? array : segment.heapBase().orElse(segment);
    }

    /** Sends bytes as the whole of one message, and returns whether it was accepted. */
    public boolean trySend(Endpoint endpoint, int tag, long header, long offset, int length) {
        if (!(array instanceof boolean[])) {
            Outcome outcome = length == Long.BYTES
                    ? endpoint.trySend(tag, header, getWord(offset))
                    : endpoint.trySend(tag, header, segment, start + offset, length);
            return !outcome.shouldRetry();
        }
        Claim claim = endpoint.tryClaim(tag, header, length);
        if (claim == null) {
            return false;
        }
        commit(claim, 0, offset, length);
        return true;
    }

    /** Sends more bytes than a claim holds. */
    public boolean trySend(Endpoint endpoint, int tag, long offset, int length, Completion completion) {
        return !endpoint.trySend(tag, 0, segment, start + offset, length, completion)
                .shouldRetry();
    }

    public boolean needsClaims() {
        return array instanceof boolean[];
    }

    /** Fills the rest of a claim, from {@code at}, and ends it. */
    public void commit(Claim claim, int at, long offset, int length) {
        try {
            if (array instanceof boolean[]) {
                for (int i = 0; i < length; i++) {
                    claim.putByte(at + i, getByte(offset + i));
                }
            } else {
                claim.put(at, segment, start + offset, length);
            }
        } catch (RuntimeException e) {
            claim.close();
            throw e;
        }
        claim.commit();
    }

    @Override
    public void take(long offset, Fragment from, int at, int length) {
        if (array instanceof boolean[]) {
            for (int i = 0; i < length; i++) {
                setByte(offset + i, from.getByte(at + i));
            }
        } else if (length == Long.BYTES) {
            setWord(offset, from.getLong(at));
        } else if (length == Integer.BYTES) {
            setInt(offset, from.getInt(at));
        } else if (length > Long.BYTES && array instanceof byte[] a) {
            from.getArray(at, a, (int) (start + offset), length);
        } else if (length != 0) {
            from.get(at, segment, start + offset, length);
        }
    }

    @Override
    public void take(long offset, TypedBuffer from, long at, long length) {
        if (array instanceof boolean[] || from.array instanceof boolean[]) {
            takeBooleans(offset, from, at, length);
        } else if (length == Long.BYTES) {
            setWord(offset, from.getWord(at));
        } else if (length != 0 && !isSamePlace(offset, from, at)) {
            MemorySegment.copy(from.segment, from.start + at, segment, start + offset, length);
        }
    }

    private boolean isSamePlace(long offset, TypedBuffer from, long at) {
        return address() + offset == from.address() + at && hasBaseOf(from);
    }

    private void takeBooleans(long offset, TypedBuffer from, long at, long length) {
        if (array instanceof boolean[] target && from.array instanceof boolean[] source) {
            System.arraycopy(source, (int) (from.start + at), target, (int) (start + offset), (int) length);
            return;
        }
        for (long i = 0; i < length; i++) {
            setByte(offset + i, from.getByte(at + i));
        }
    }

    private byte getByte(long offset) {
        if (array instanceof boolean[] flags) {
            return (byte) (flags[(int) (start + offset)] ? 1 : 0);
        }
        return segment.get(ValueLayout.JAVA_BYTE, start + offset);
    }

    private void setByte(long offset, byte value) {
        if (array instanceof boolean[] flags) {
            flags[(int) (start + offset)] = value != 0;
        } else {
            segment.set(ValueLayout.JAVA_BYTE, start + offset, value);
        }
    }

    /** Returns the word at {@code offset}, of whatever type the elements are. */
    public long wordAt(long offset) {
        if (!(array instanceof boolean[])) {
            return getWord(offset);
        }
        byte[] word = new byte[Long.BYTES];
        for (int i = 0; i < word.length; i++) {
            word[i] = getByte(offset + i);
        }
        return (long) WORDS.get(word, 0);
    }

    // One word is the commonest small message, and going through a segment of unknown kind costs several times as much.
    private long getWord(long offset) {
        long at = start + offset;
        if (array instanceof byte[] a) {
            return (long) WORDS.get(a, (int) at);
        } else if (array instanceof double[] a && (at & 7) == 0) {
            return Double.doubleToRawLongBits(a[(int) (at >> 3)]);
        } else if (array instanceof long[] a && (at & 7) == 0) {
            return a[(int) (at >> 3)];
        }
        return segment.get(ValueLayout.JAVA_LONG_UNALIGNED, at);
    }

    private void setWord(long offset, long word) {
        long at = start + offset;
        if (array instanceof byte[] a) {
            WORDS.set(a, (int) at, word);
        } else if (array instanceof double[] a && (at & 7) == 0) {
            a[(int) (at >> 3)] = Double.longBitsToDouble(word);
        } else if (array instanceof long[] a && (at & 7) == 0) {
            a[(int) (at >> 3)] = word;
        } else {
            segment.set(ValueLayout.JAVA_LONG_UNALIGNED, at, word);
        }
    }

    private void setInt(long offset, int value) {
        long at = start + offset;
        if (array instanceof byte[] a) {
            INTS.set(a, (int) at, value);
        } else if (array instanceof int[] a && (at & 3) == 0) {
            a[(int) (at >> 2)] = value;
        } else {
            segment.set(ValueLayout.JAVA_INT_UNALIGNED, at, value);
        }
    }

    @Override
    public String toString() {
        return "span of " + count() + " " + type + "s";
    }
}
