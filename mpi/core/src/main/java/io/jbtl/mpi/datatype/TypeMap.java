package io.jbtl.mpi.datatype;

import io.jbtl.memory.ArrayBytes;
import io.jbtl.mpi.Datatype;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The one kind of {@link Datatype}: a tree of {@link Blocks}, whose leaves are runs of primitive elements. */
public final class TypeMap implements Datatype {
    /** Packing recurses once for each level. So a type has at most this many, and two more for each doubling of its size. */
    private static final int SPARE_LEVELS = 32;

    public static final TypeMap LOWER_MARKER = marker(true);
    public static final TypeMap UPPER_MARKER = marker(false);

    final long size;
    final long elementCount;
    final long lower;
    final long extent;
    final boolean lowerMarked;
    final boolean upperMarked;
    final long trueLower;
    final long trueUpper;
    final int alignment;
    final int depth;

    /** The type of every element, or null if they differ or there are none. */
    final @Nullable ElementType primitive;

    /** Whether an item's data lies in memory just as it is packed: in order, and with no gaps. */
    final boolean dense;

    final boolean ascending;

    /** Whether an item is one primitive element at its origin, with the next right after it. */
    final boolean plain;

    /** Whether it is {@link #plain}, and an int or a long. */
    public final boolean isInteger;

    /** The logarithm of an element's size, if the type is {@link #plain}. */
    public final int plainShift;

    /** The {@link ElementType#code} of {@link #elementType}. */
    public final int typeCode;

    /** The class of the arrays that hold the type if it is {@link #plain}, or null. */
    private final @Nullable Class<?> plainArrayClass;

    /** Null for a leaf, which is dense and has at most one type of element. */
    final @Nullable Blocks blocks;

    private TypeMap(TypeSummary summary, @Nullable Blocks blocks) {
        size = summary.size;
        elementCount = summary.elementCount;
        lower = summary.lower;
        extent = Math.subtractExact(summary.upper, lower);
        lowerMarked = summary.lowerMarked;
        upperMarked = summary.upperMarked;
        trueLower = summary.trueLower;
        trueUpper = trueLower + Math.subtractExact(summary.trueUpper, trueLower); // The true extent must fit too.
        alignment = summary.alignment;
        primitive = summary.primitive;
        dense = summary.dense;
        ascending = summary.ascending;
        plain = elementCount == 1 && extent == size && trueLower == 0;
        isInteger = plain && (primitive == ElementType.LONG || primitive == ElementType.INT);
        plainShift = primitive == null ? 0 : primitive.shift;
        typeCode = elementType().code();
        plainArrayClass = plain && primitive != null ? primitive.arrayClass : null;
        boolean leaf = size == 0 || (dense && primitive != null);
        if (leaf
                || blocks == null
                || Blocks.isRepeated(blocks, size)
                || summary.depth <= SPARE_LEVELS + 2 * (Long.SIZE - Long.numberOfLeadingZeros(size))) {
            this.blocks = leaf ? null : blocks;
            depth = leaf ? 0 : summary.depth;
        } else {
            Blocks.Listed flat = Blocks.flatten(blocks, size);
            this.blocks = flat;
            depth = flat.depth();
        }
    }

    public static TypeMap of(ElementType primitive) {
        TypeSummary summary = new TypeSummary();
        summary.primitive = primitive;
        summary.elementCount = 1;
        summary.alignment = primitive.bytes();
        summary.size = primitive.bytes();
        summary.upper = primitive.bytes();
        summary.trueUpper = primitive.bytes();
        return new TypeMap(summary, null);
    }

    private static TypeMap marker(boolean lower) {
        TypeSummary summary = new TypeSummary();
        summary.lowerMarked = lower;
        summary.upperMarked = !lower;
        return new TypeMap(summary, null);
    }

    public static TypeMap struct(long[] blockLengths, long[] byteDisplacements, Datatype[] types) {
        return listed(blockLengths, byteDisplacements, 1, types, true);
    }

    @Override
    public TypeMap contiguous(long count) {
        return strided(1, count, 0, 1);
    }

    @Override
    public TypeMap pair() {
        return contiguous(2);
    }

    @Override
    public TypeMap vector(long count, long blockLength, long stride) {
        return strided(count, blockLength, stride, extent);
    }

    @Override
    public TypeMap hvector(long count, long blockLength, long byteStride) {
        return strided(count, blockLength, byteStride, 1);
    }

    @Override
    public TypeMap indexed(long[] blockLengths, long[] displacements) {
        return listed(blockLengths, displacements, extent, repeated(blockLengths.length), false);
    }

    @Override
    public TypeMap hindexed(long[] blockLengths, long[] byteDisplacements) {
        return listed(blockLengths, byteDisplacements, 1, repeated(blockLengths.length), false);
    }

    @Override
    public TypeMap resized(long lowerBound, long extent) {
        try {
            TypeSummary summary = new TypeSummary();
            summary.add(this, 1, 1, 0, 0);
            summary.resize(lowerBound, extent);
            summary.depth = depth;
            return new TypeMap(summary, blocks);
        } catch (ArithmeticException e) {
            throw tooLarge(e);
        }
    }

    private Datatype[] repeated(int count) {
        Datatype[] types = new Datatype[count];
        Arrays.fill(types, this);
        return types;
    }

    /** The stride is in multiples of {@code unit} bytes. */
    private TypeMap strided(long count, long blockLength, long stride, long unit) {
        try {
            long byteStride = Math.multiplyExact(stride, unit);
            TypeSummary summary = new TypeSummary();
            summary.add(this, count, blockLength, 0, byteStride);
            return new TypeMap(summary, new Blocks.Strided(this, blockLength, byteStride));
        } catch (ArithmeticException e) {
            throw tooLarge(e);
        }
    }

    /** The displacements are in multiples of {@code unit} bytes. */
    private static TypeMap listed(long[] lengths, long[] displacements, long unit, Datatype[] types, boolean padded) {
        if (displacements.length != lengths.length || types.length != lengths.length) {
            throw new IllegalArgumentException("each of the " + lengths.length + " block lengths needs one "
                    + (displacements.length != lengths.length
                            ? "displacement, but there are " + displacements.length
                            : "datatype, but there are " + types.length));
        }
        try {
            TypeSummary summary = new TypeSummary();
            Blocks.Listed blocks = new Blocks.Listed(lengths.length);
            for (int i = 0; i < lengths.length; i++) {
                TypeMap type = (TypeMap) types[i];
                long length = lengths[i];
                long displacement = Math.multiplyExact(displacements[i], unit);
                summary.add(type, 1, length, displacement, 0);
                blocks.add(type, length, displacement);
            }
            if (padded) {
                summary.pad();
            }
            return new TypeMap(summary, blocks);
        } catch (ArithmeticException e) {
            throw tooLarge(e);
        }
    }

    private static IllegalArgumentException tooLarge(ArithmeticException cause) {
        return new IllegalArgumentException(
                "this datatype would span more than 2^63 bytes: check its counts and displacements", cause);
    }

    /** Returns the bytes of a row of items if they are plain elements that lie within an array, and otherwise -1. */
    public long plainBytes(Object memory, long index, long count) {
        return memory.getClass() == plainArrayClass
                        && (index | count) >= 0
                        && count <= (ArrayBytes.size(memory) >> plainShift) - index
                ? count << plainShift
                : -1;
    }

    /** Returns the type of every element, or bytes if they differ. */
    public ElementType elementType() {
        return primitive == null ? ElementType.BYTE : primitive;
    }

    /** Returns whether it has elements of more than one type. */
    public boolean isMixed() {
        return primitive == null && size != 0;
    }

    /** Returns whether some element has more than one byte, and so a byte order. */
    boolean hasWideElements() {
        return size != elementCount;
    }

    /** Returns whether a row of {@code count} items lies in memory just as it is packed. */
    public boolean isOneRun(long count) {
        return dense && (extent == size || count <= 1);
    }

    /** Returns whether, in a row of {@code count} items, each element lies after the one that is packed before it. */
    public boolean isAscending(long count) {
        return ascending && (count <= 1 || extent >= trueExtent());
    }

    /** Returns the size of the element that holds a byte of the packed data. */
    public int elementBytesAt(long packed) {
        long inItem = packed % size;
        if (blocks == null || primitive != null) {
            return alignment;
        }
        long block = blocks.blockAt(inItem);
        return blocks.type(block).elementBytesAt(inItem - blocks.packedStart(block));
    }

    /** Returns where a byte of the packed data lies, from the first item's origin. */
    public long placeOf(long packed) {
        long origin = Math.multiplyExact(packed / size, extent);
        long inItem = packed % size;
        if (dense || blocks == null) {
            return Math.addExact(origin, trueLower + inItem);
        }
        long block = blocks.blockAt(inItem);
        return Math.addExact(
                origin, blocks.displacement(block) + blocks.type(block).placeOf(inItem - blocks.packedStart(block)));
    }

    /** Returns where the lowest element of a row of {@code count} items starts, from the first item's origin. */
    public long lowestByte(long count) {
        return count == 1 ? trueLower : Math.addExact(trueLower, Math.min(0, Math.multiplyExact(count - 1, extent)));
    }

    /** Returns where the highest element of a row of {@code count} items ends, from the first item's origin. */
    public long highestByte(long count) {
        return count == 1 ? trueUpper : Math.addExact(trueUpper, Math.max(0, Math.multiplyExact(count - 1, extent)));
    }

    /** Checks that a row from element {@code index} lies within {@code capacity} bytes, and returns its origin in bytes. */
    long checkedOrigin(long index, int elementBytes, long count, long capacity) {
        try {
            long origin = Math.multiplyExact(index, elementBytes);
            boolean fits = Math.multiplyExact(count, size) == 0
                    ? origin >= 0 && origin <= capacity
                    : Math.addExact(origin, lowestByte(count)) >= 0
                            && Math.addExact(origin, highestByte(count)) <= capacity;
            if (fits && count >= 0) {
                return origin;
            }
        } catch (ArithmeticException beyondAnyMemory) {
            // The same error as for any other row that is too long.
        }
        throw new IndexOutOfBoundsException("a count of " + count + " of " + this + " from index " + index
                + " would reach outside the " + capacity / elementBytes + " elements of the memory");
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public long extent() {
        return extent;
    }

    @Override
    public long lowerBound() {
        return lower;
    }

    @Override
    public long upperBound() {
        return lower + extent;
    }

    @Override
    public long trueLowerBound() {
        return trueLower;
    }

    @Override
    public long trueExtent() {
        return trueUpper - trueLower;
    }

    @Override
    public long elements(long bytes) {
        if (bytes <= 0 || size == 0) {
            return bytes == 0 ? 0 : -1;
        }
        if (blocks == null) { // A leaf's elements are all as large as its alignment.
            return bytes % alignment == 0 ? bytes / alignment : -1;
        }
        long rest = bytes % size;
        long block = blocks.blockAt(rest);
        long inBlock = blocks.type(block).elements(rest - blocks.packedStart(block));
        return inBlock < 0 ? -1 : bytes / size * elementCount + blocks.elementsBefore(block) + inBlock;
    }

    @Override
    public String toString() {
        if (plain) {
            return String.valueOf(primitive);
        }
        return "datatype of " + elementCount + " " + (primitive == null ? "element" : primitive) + "s in an extent of "
                + extent + " bytes";
    }

    @Override
    public void forEachRun(long count, RunAction action) {
        StridedRuns.walk(this, 0, Math.max(0, count) * size, (offset, packed, length, stride, runs) -> {
            for (long run = 0; run < runs; run++) {
                action.accept(offset + run * stride, packed + run * length, length);
            }
        });
    }
}
