package io.jbtl.mpi.datatype;

import io.jbtl.memory.ArrayBytes;
import io.jbtl.memory.RawSegment;
import io.jbtl.mpi.Span;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.Outcome;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The one kind of {@link Span}: MPI's buffer, count and datatype, and the copies into and out of them. Every offset that
 * its methods take is a byte offset in the packed data, so callers need not know whether the datatype has gaps.
 *
 * <p>Only a {@link io.jbtl.mpi.SpanView} changes one after it is made.
 */
public final class TypedBuffer extends BufferStorage implements Span, DataSink {
    private static final byte[] NO_BYTES = {};
    public static final TypedBuffer EMPTY = new TypedBuffer();

    private ElementType type = ElementType.BYTE;

    /**
     * What the memory is known to hold, or null if nothing says so or the elements differ. It is {@link #type}, but for a
     * plain segment or {@code ByteBuffer}, which counts in bytes whatever it holds.
     */
    private @Nullable ElementType content = ElementType.BYTE;

    /** The datatype, or null if the data is contiguous. */
    private @Nullable TypeMap gaps;

    /** The datatype that the span was given, if its elements differ in type. It means nothing while {@link #content} is known. */
    private @Nullable TypeMap mixed;

    /** The position in the storage of the first byte, or with gaps of the first item's origin. */
    private long start;

    private long count;
    private long itemBytes = 1;
    private long bytes;

    /** Makes an empty one. */
    public TypedBuffer() {
        array = NO_BYTES;
    }

    public static TypedBuffer of(Object memory) {
        TypedBuffer whole = new TypedBuffer();
        ElementType element = ElementType.ofArray(memory);
        if (element != null) {
            whole.array = memory;
            return whole.cover(element, ArrayBytes.size(memory) >> element.shift);
        }
        TypedBuffer view = of(segmentOf(memory), elementOf(memory));
        if (memory instanceof MemorySegment segment) {
            // A byte[] is also what lies under a ByteBuffer, which may hold numbers of any type.
            ElementType ofBase = ElementType.ofArray(segment.heapBase().orElse(segment));
            view.content = ofBase == ElementType.BYTE ? null : ofBase;
        } else if (memory instanceof ByteBuffer) {
            view.content = null;
        }
        return view.published();
    }

    public static TypedBuffer of(MemorySegment segment, ValueLayout element) {
        return of(segment, ElementType.of(element));
    }

    private static TypedBuffer of(MemorySegment segment, ElementType element) {
        if (segment.byteSize() % element.bytes() != 0) {
            throw new IllegalArgumentException(segment.byteSize() + " bytes are no whole number of " + element + "s");
        }
        TypedBuffer whole = new TypedBuffer();
        whole.array = null;
        whole.segment = segment;
        return whole.cover(element, segment.byteSize() >> element.shift);
    }

    public static TypedBuffer of(Object memory, long index, long count, TypeMap datatype) {
        TypedBuffer items = new TypedBuffer();
        items.wrap(memory, index, count, datatype);
        return items.published();
    }

    /** Returns fresh memory of at least {@code bytes}, which the collector frees. */
    public static TypedBuffer allocate(long bytes) {
        long words = Math.ceilDiv(bytes, Long.BYTES);
        return words < 1 << 27 ? of(new long[(int) words]) : of(Arena.ofAuto().allocate(bytes, Long.BYTES));
    }

    private static MemorySegment segmentOf(Object memory) {
        if (memory instanceof Buffer buffer) {
            return MemorySegment.ofBuffer(buffer);
        } else if (memory instanceof MemorySegment segment) {
            return segment;
        }
        throw new IllegalArgumentException("a " + memory.getClass().getSimpleName()
                + " is no span: use a primitive array of one dimension, an NIO buffer or a MemorySegment");
    }

    private static ElementType elementOf(Object bufferOrSegment) {
        return bufferOrSegment instanceof Buffer buffer ? ElementType.of(buffer) : ElementType.BYTE;
    }

    private TypedBuffer cover(ElementType element, long elements) {
        type = element;
        content = element;
        count = elements;
        itemBytes = element.bytes();
        bytes = elements << element.shift;
        return published();
    }

    /** The fields are not final, so this fence lets any thread use a span however it came by it. */
    private TypedBuffer published() {
        VarHandle.storeStoreFence();
        return this;
    }

    /** Aims this buffer at other memory. If it throws, nothing has changed. */
    @SuppressWarnings("ReferenceEquality") // It only saves a store.
    public void wrap(Object memory, long index, long items, TypeMap datatype) {
        ElementType element = datatype.primitive;
        // Nearly every call is for plain elements of an array, which needs little checking.
        if (element != null && datatype.plainBytes(memory, index, items) >= 0) {
            if (array != memory) {
                array = memory;
                segment = null;
            }
            if (type != element || content != element) {
                type = element;
                content = element;
            }
            gaps = null;
            start = index << element.shift;
            count = items;
            itemBytes = datatype.size;
            bytes = items << element.shift;
        } else {
            wrapAny(memory, index, items, datatype);
        }
    }

    private void wrapAny(Object memory, long index, long items, TypeMap datatype) {
        ElementType ofArray = ElementType.ofArray(memory);
        MemorySegment view = ofArray == null ? segmentOf(memory) : null;
        ElementType element = ofArray == null ? elementOf(memory) : ofArray;
        if (element != ElementType.BYTE && element != datatype.primitive && datatype.size != 0) {
            throw new IllegalArgumentException("memory of " + element + "s cannot hold a " + datatype);
        }
        if (memory instanceof ByteBuffer buffer
                && buffer.order() != ByteOrder.nativeOrder()
                && datatype.hasWideElements()) {
            throw new IllegalArgumentException("this ByteBuffer is " + buffer.order() + ", but a " + datatype
                    + " is in the machine's byte order: call order(ByteOrder.nativeOrder()) before you fill it,"
                    + " or pass MemorySegment.ofBuffer(buffer) to take its bytes as they are");
        }
        long capacity = view == null ? ArrayBytes.size(memory) : view.byteSize();
        long origin = datatype.checkedOrigin(index, element.bytes(), items, capacity);
        array = view == null ? memory : null;
        segment = view;
        type = datatype.primitive == null ? element : datatype.primitive;
        content = datatype.primitive;
        mixed = datatype.isMixed() ? datatype : null;
        count = items;
        itemBytes = datatype.size;
        bytes = items * datatype.size;
        gaps = bytes == 0 || datatype.isOneRun(items) ? null : datatype;
        start = gaps != null ? origin : bytes == 0 ? 0 : origin + datatype.trueLower;
    }

    /** Aims this buffer at the same items as another. */
    public void aimLike(TypedBuffer other) {
        array = other.array;
        segment = other.segment;
        type = other.type;
        content = other.content;
        mixed = other.mixed;
        gaps = other.gaps;
        start = other.start;
        count = other.count;
        itemBytes = other.itemBytes;
        bytes = other.bytes;
    }

    public void clear() {
        array = NO_BYTES;
        segment = null;
        gaps = null;
        start = 0;
        count = 0;
        bytes = 0;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    /** Returns the packed size of one of the items that {@link #count} counts. */
    public long itemBytes() {
        return itemBytes;
    }

    /** Returns the type of the primitive elements, which is {@code BYTE} if they differ. */
    public ElementType type() {
        return type;
    }

    /** Returns the type of the numbers that it holds, or null if that is unknown, they differ, or it cuts through one. */
    public @Nullable ElementType content() {
        ElementType known = content;
        return known == type || (known != null && ((address() | bytes) & (known.bytes() - 1)) == 0) ? known : null;
    }

    /** Returns a datatype whose elements, over and over, are those of the packed data. */
    public TypeMap signature() {
        ElementType known = content();
        return known != null ? known.datatype() : mixed != null ? mixed : ElementType.BYTE.datatype();
    }

    /** Returns the array, if the data is contiguous elements of an array of {@link #type}, and otherwise null. */
    public @Nullable Object array() {
        Object own = array;
        return own != null && gaps == null && own.getClass() == type.arrayClass && (start & (type.bytes() - 1)) == 0
                ? own
                : null;
    }

    @Override
    public TypedBuffer slice(long index, long items) {
        Objects.checkFromIndexSize(index, items, count);
        TypedBuffer part = new TypedBuffer();
        part.aimLike(this);
        part.gaps = items == 0 ? null : gaps;
        part.start = gaps == null ? start + index * itemBytes : items == 0 ? 0 : start + index * gaps.extent;
        part.count = items;
        part.bytes = items * itemBytes;
        return part.published();
    }

    /** Refuses memory that an operation could not use, while the caller can still be told directly. */
    public void check(boolean written, boolean anyThread) {
        if (array == null) {
            SegmentAccess.check(segment(), written, anyThread);
        }
    }

    /** Returns the array if the data is one run of it, from {@link #position} 0, and otherwise null. */
    public @Nullable Object runArray() {
        return gaps == null ? array : null;
    }

    /** Returns whether the program could take the memory away while an operation uses it, by closing its arena. */
    public boolean canBeClosed() {
        return array == null && !RawSegment.cannotBeClosed(segment());
    }

    /** Returns a contiguous copy of the data. */
    public TypedBuffer packedCopy() {
        TypedBuffer copy = allocate(bytes);
        copy.take(0, this, 0, bytes);
        copy.type = type;
        copy.content = content();
        copy.count = count;
        copy.itemBytes = itemBytes;
        copy.bytes = bytes;
        return copy;
    }

    /** Returns whether the data is one run of native memory, which RDMA could reach. */
    public boolean isNative() {
        return array == null && gaps == null && segment().isNative();
    }

    /** Returns where contiguous data starts: in native memory, or else in its array. */
    public long address() {
        return address(start);
    }

    /** Returns whether the two may share a byte. Gaps count as data. */
    public boolean overlaps(TypedBuffer other) {
        return bytes != 0
                && other.bytes != 0
                && hasBaseOf(other)
                && lowest() < other.highest()
                && other.lowest() < highest();
    }

    private long lowest() {
        return address(gaps == null ? start : start + gaps.lowestByte(count));
    }

    private long highest() {
        return address(gaps == null ? start + bytes : start + gaps.highestByte(count));
    }

    /** Sends bytes as the whole of one message, and returns whether it was accepted. */
    public boolean trySend(Endpoint endpoint, int tag, long header, long offset, int length) {
        if (gaps == null) {
            Outcome outcome = array != null
                    ? endpoint.trySendBytes(tag, header, array, start + offset, length)
                    : endpoint.trySend(tag, header, segment(), start + offset, length);
            return !outcome.shouldRetry();
        }
        Claim claim = endpoint.tryClaim(tag, header, length);
        if (claim == null) {
            return false;
        }
        commit(claim, 0, offset, length);
        return true;
    }

    /** Sends more bytes than a claim holds, unless the buffer {@link #needsClaims}. */
    public boolean trySend(Endpoint endpoint, int tag, long offset, int length, Completion completion) {
        return !endpoint.trySend(tag, 0, segment(), start + offset, length, completion)
                .shouldRetry();
    }

    /** Returns whether the data must be packed into claims, so that no fragment can exceed the eager limit. */
    public boolean needsClaims() {
        return gaps != null || array instanceof boolean[];
    }

    /** Fills the rest of a claim, from {@code at}, and ends it. */
    public void commit(Claim claim, int at, long offset, int length) {
        try {
            if (gaps == null) {
                writeTo(claim, at, start + offset, length);
            } else {
                Convertor.TO_CLAIM.copy(this, gaps, start, offset, length, claim, at);
            }
        } catch (RuntimeException e) {
            claim.close();
            throw e;
        }
        claim.commit();
    }

    @Override
    public void take(long offset, Fragment from, int at, int length) {
        if (gaps == null) {
            readFrom(from, at, start + offset, length);
        } else {
            Convertor.FROM_FRAGMENT.copy(this, gaps, start, offset, length, from, at);
        }
    }

    @Override
    public void take(long offset, TypedBuffer from, long at, long length) {
        if (gaps == null) {
            from.packInto(this, start + offset, at, length);
        } else {
            Convertor.FROM_BUFFER.copy(this, gaps, start, offset, length, from, at);
        }
    }

    /** Copies the packed data from {@code offset} to one run of {@code target}. */
    void packInto(BufferStorage target, long targetAt, long offset, long length) {
        if (gaps == null) {
            target.copyFrom(this, start + offset, targetAt, length);
        } else {
            Convertor.TO_STORAGE.copy(this, gaps, start, offset, length, target, targetAt);
        }
    }

    /** Copies contiguous data to a byte offset in a primitive array. */
    public void copyToArray(long offset, Object target, long targetOffset, long length) {
        if (array != null) {
            ArrayBytes.copy(array, start + offset, target, targetOffset, length);
        } else {
            ArrayBytes.fromSegment(segment(), start + offset, target, targetOffset, length);
        }
    }

    /** Copies all of {@code source} to the start of this buffer. */
    public void fillFrom(TypedBuffer source) {
        if (source.bytes > bytes) {
            throw new IllegalArgumentException(
                    "the " + source.bytes + " bytes of a " + source + " do not fit a " + this);
        }
        source.check(false, false);
        check(true, false);
        take(0, source, 0, source.bytes);
    }

    /** Returns the eight bytes at {@code offset}, of whatever type the elements are. */
    public long wordAt(long offset) {
        if (gaps == null) {
            return getWord(start + offset);
        }
        long[] word = new long[1];
        of(word).take(0, this, offset, Long.BYTES);
        return word[0];
    }

    /** Returns the long, or else the int, at {@code offset}. */
    public long getInteger(long offset, boolean isLong) {
        if (gaps == null && array == null) {
            return RawSegment.getInteger(segment(), start + offset, isLong);
        } else if (isLong) {
            return wordAt(offset);
        } else if (array() instanceof int[] ints) {
            return ints[(int) ((start + offset) / Integer.BYTES)];
        }
        int[] value = {0};
        of(value).take(0, this, offset, Integer.BYTES);
        return value[0];
    }

    /** Sets the long, or else the int, at {@code offset}. */
    public void putInteger(long offset, boolean isLong, long value) {
        if (gaps == null && array == null) {
            RawSegment.putInteger(segment(), start + offset, isLong, value);
        } else if (isLong && array() instanceof long[] longs) {
            longs[(int) ((start + offset) / Long.BYTES)] = value;
        } else if (!isLong && array() instanceof int[] ints) {
            ints[(int) ((start + offset) / Integer.BYTES)] = (int) value;
        } else {
            TypedBuffer number = of(isLong ? new long[] {value} : new int[] {(int) value});
            take(offset, number, 0, number.bytes);
        }
    }

    @Override
    public String toString() {
        return "span of " + count
                + (gaps == null && itemBytes == type.bytes() ? " " + type + "s" : " items of " + itemBytes + " bytes");
    }

    /** Returns the segment that holds the data, unless the buffer {@link #needsClaims}. */
    public MemorySegment backingSegment() {
        return segment();
    }

    /** Returns where a byte of such data lies in its segment. */
    public long position(long offset) {
        return start + offset;
    }
}
