package io.jbtl.mpi.datatype;

import org.jspecify.annotations.Nullable;

/**
 * Works out the size and the bounds of a derived datatype from its blocks, by the standard's rules. Arithmetic that
 * overflows throws {@link ArithmeticException}.
 */
final class TypeSummary {
    long size;
    long elementCount;

    /** A bound that was set by a marker or by resizing is "marked". It then wins over every bound that was not. */
    boolean lowerMarked;

    boolean upperMarked;
    long lower;
    long upper;
    long trueLower;
    long trueUpper;

    /** The type of every element, or null if they differ or there are none. */
    @Nullable
    ElementType primitive;

    int alignment = 1;
    int depth;
    boolean dense = true;

    /** Whether each element lies after the one that is packed before it. */
    boolean ascending = true;

    private boolean bounded;

    /** Adds {@code count} blocks of {@code length} items, the first at {@code displacement}, {@code stride} bytes apart. */
    void add(TypeMap type, long count, long length, long displacement, long stride) {
        if (count < 0 || length < 0) {
            throw new IllegalArgumentException(
                    "a datatype's counts and block lengths are 0 or more, not " + Math.min(count, length));
        }
        if (count == 0 || length == 0) {
            return;
        }
        // A stride or an extent may be negative, so the last item is not always the highest.
        long lastBlock = Math.multiplyExact(count - 1, stride);
        long lastItem = Math.multiplyExact(length - 1, type.extent);
        long lowest = Math.addExact(displacement, Math.addExact(Math.min(0, lastBlock), Math.min(0, lastItem)));
        long highest = Math.addExact(displacement, Math.addExact(Math.max(0, lastBlock), Math.max(0, lastItem)));
        if (type.size != 0 || type.lowerMarked || type.upperMarked) {
            addBounds(type, Math.addExact(lowest, type.lower), Math.addExact(highest, type.upperBound()));
        }
        if (type.size != 0) {
            long blockSize = Math.multiplyExact(length, type.size);
            long from = Math.addExact(lowest, type.trueLower);
            dense &= type.isOneRun(length) && (count == 1 || stride == blockSize) && (size == 0 || from == trueUpper);
            long blockSpan = Math.addExact(Math.abs(lastItem), type.trueExtent());
            ascending &=
                    type.isAscending(length) && (count == 1 || stride >= blockSpan) && (size == 0 || from >= trueUpper);
            addData(type, from, Math.addExact(highest, type.trueUpper));
            size = Math.addExact(size, Math.multiplyExact(count, blockSize));
            elementCount += count * length * type.elementCount;
        }
    }

    private void addBounds(TypeMap type, long from, long to) {
        if (!bounded || (type.lowerMarked == lowerMarked ? from < lower : type.lowerMarked)) {
            lower = from;
        }
        if (!bounded || (type.upperMarked == upperMarked ? to > upper : type.upperMarked)) {
            upper = to;
        }
        lowerMarked |= type.lowerMarked;
        upperMarked |= type.upperMarked;
        bounded = true;
    }

    private void addData(TypeMap type, long from, long to) {
        boolean first = size == 0;
        trueLower = first ? from : Math.min(trueLower, from);
        trueUpper = first ? to : Math.max(trueUpper, to);
        primitive = first || primitive == type.primitive ? type.primitive : null;
        alignment = Math.max(alignment, type.alignment);
        depth = Math.max(depth, type.depth + 1);
    }

    /** Rounds the extent up to a multiple of the largest element, unless the upper bound is marked. */
    void pad() {
        if (!upperMarked) {
            upper = Math.addExact(upper, Math.floorMod(Math.subtractExact(lower, upper), alignment));
        }
    }

    void resize(long lowerBound, long extent) {
        lower = lowerBound;
        upper = Math.addExact(lowerBound, extent);
        lowerMarked = true;
        upperMarked = true;
    }
}
