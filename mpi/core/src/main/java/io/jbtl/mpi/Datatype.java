package io.jbtl.mpi;

import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.LayoutTypes;
import io.jbtl.mpi.datatype.TypeMap;
import java.lang.foreign.MemoryLayout;

/**
 * Says where the primitive elements of one item lie in memory, and in what order they travel: MPI's datatype. Give one
 * to {@link Span#of(Object, long, long, Datatype)}. A message carries only the elements, packed, so its two sides may
 * use different datatypes.
 *
 * {@snippet :
 * Datatype column = Datatype.DOUBLE.vector(rows, 1, columns);
 * team.send(Span.of(matrix, 3, 1, column), destination, tag); // the fourth column of a matrix stored by rows
 * }
 *
 * <p>Sizes and bounds are in bytes. A datatype needs no commit and no release. It is immutable, and any thread may use
 * it; arrays given to it are copied. A method that makes one throws {@link IllegalArgumentException} for a negative
 * count, and for a size or bound beyond the range of a {@code long}.
 */
public sealed interface Datatype permits TypeMap {
    /** One {@code byte}. */
    Datatype BYTE = TypeMap.of(ElementType.BYTE);

    /** One {@code boolean}, which travels as one byte. */
    Datatype BOOLEAN = TypeMap.of(ElementType.BOOLEAN);

    /** One {@code char}. */
    Datatype CHAR = TypeMap.of(ElementType.CHAR);

    /** One {@code short}. */
    Datatype SHORT = TypeMap.of(ElementType.SHORT);

    /** One {@code int}. */
    Datatype INT = TypeMap.of(ElementType.INT);

    /** One {@code long}. */
    Datatype LONG = TypeMap.of(ElementType.LONG);

    /** One {@code float}. */
    Datatype FLOAT = TypeMap.of(ElementType.FLOAT);

    /** One {@code double}. */
    Datatype DOUBLE = TypeMap.of(ElementType.DOUBLE);

    /** Holds no data. As a member of a {@link #struct} it sets the lower bound, as {@code MPI_LB} does. */
    Datatype LOWER_BOUND = TypeMap.LOWER_MARKER;

    /** Holds no data. As a member of a {@link #struct} it sets the upper bound, as {@code MPI_UB} does. */
    Datatype UPPER_BOUND = TypeMap.UPPER_MARKER;

    /**
     * Returns a type whose block {@code i} has {@code blockLengths[i]} items of {@code types[i]}, from {@code
     * byteDisplacements[i]}. Unless a member sets the upper bound, the extent is rounded up to a multiple of the largest
     * element, as C pads a struct.
     */
    static Datatype struct(long[] blockLengths, long[] byteDisplacements, Datatype[] types) {
        return TypeMap.struct(blockLengths, byteDisplacements, types);
    }

    /**
     * Returns the type of an item that lies in memory as {@code layout} says. Its extent is the layout's size, and padding does not travel. A union, and a
     * number that is not in the machine's byte order, travel as bytes.
     */
    static Datatype of(MemoryLayout layout) {
        return LayoutTypes.of(layout);
    }

    /** Returns a type of {@code count} items of this one, each an extent after the one before. */
    Datatype contiguous(long count);

    /** Returns a type of two items, such as the value and the index of {@link Op#MIN_LOC}. */
    Datatype pair();

    /** Returns a type of {@code count} blocks of {@code blockLength} items, whose starts are {@code stride} extents apart. */
    Datatype vector(long count, long blockLength, long stride);

    /** Returns a {@link #vector} whose stride is in bytes. */
    Datatype hvector(long count, long blockLength, long byteStride);

    /** Returns a type whose block {@code i} has {@code blockLengths[i]} items, from {@code displacements[i]} extents. */
    Datatype indexed(long[] blockLengths, long[] displacements);

    /** Returns an {@link #indexed} type whose displacements are in bytes. */
    Datatype hindexed(long[] blockLengths, long[] byteDisplacements);

    /** Returns a type with the same elements and other bounds, which sets how far apart its items lie. */
    Datatype resized(long lowerBound, long extent);

    /** Returns the bytes of data in one item, without its gaps. */
    long size();

    /** Returns the distance from one item to the next: the upper bound less the lower. */
    long extent();

    /** Returns where an item begins, measured from its origin. */
    long lowerBound();

    /** Returns where an item ends, measured from its origin. */
    long upperBound();

    /** Returns where an item's lowest element lies, whatever bounds were set. */
    long trueLowerBound();

    /** Returns the distance from the start of an item's lowest element to the end of its highest. */
    long trueExtent();

    /** Returns how many primitive elements a message of {@code bytes} fills, or -1 if it ends inside one. */
    long elements(long bytes);

    /** Calls {@code action} for each run without gaps in a row of {@code count} items, in the order of packing. */
    void forEachRun(long count, RunAction action);

    /** Is told of runs of data, on the thread that asked for them. */
    @FunctionalInterface
    interface RunAction {
        /** The run has {@code length} bytes. It lies {@code offset} from the first item's origin, and at {@code packedOffset} in a message. */
        void accept(long offset, long packedOffset, long length);
    }
}
