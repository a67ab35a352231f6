package io.jbtl.mpi.io;

import io.jbtl.mpi.FileException;
import io.jbtl.mpi.FileException.Reason;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.StridedRuns;
import io.jbtl.mpi.datatype.TypeMap;

/**
 * The bytes of a file that a rank sees: those of its filetype, repeated from the displacement on. A <i>visible</i> offset counts those bytes,
 * and a <i>position</i> all the file's. It lists no blocks, so its size does not depend on theirs. Immutable.
 *
 * @param swapsBytes whether numbers in the file are not in the machine's byte order
 */
record View(long displacement, long etypeBytes, TypeMap filetype, boolean swapsBytes) {
    static final View BYTES = new View(0, 1, ElementType.BYTE.datatype(), false);

    View {
        if (displacement < 0) {
            throw new IllegalArgumentException("the displacement " + displacement + " is negative");
        } else if (etypeBytes == 0
                || filetype.size() % etypeBytes != 0
                || (filetype.size() != 0 && (filetype.trueLowerBound() < 0 || filetype.extent() <= 0))) {
            throw new FileException(
                    Reason.TYPE, "the filetype must be a whole number of etypes, at no negative displacement", null);
        }
    }

    boolean isEmpty() {
        return filetype.size() == 0;
    }

    /** An empty view has no bytes to count, and MPICH then counts all. */
    long positionOf(long visible) {
        return Math.addExact(displacement, isEmpty() ? visible : filetype.placeOf(visible));
    }

    /** Returns whether the positions of the visible bytes from {@code from} up to {@code to} only grow. */
    boolean isAscending(long from, long to) {
        return from == to || filetype.isAscending((to - 1) / filetype.size() - from / filetype.size() + 1);
    }

    /** Returns the first of those bytes that lies at or beyond a position, or else {@code to}. They must be ascending. */
    long firstAtOrBeyond(long position, long from, long to) {
        long low = from;
        long high = to;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (positionOf(middle) < position) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Returns the first offset, in etypes, that starts at or beyond the end of a file of this size. */
    long end(long fileSize) {
        long beyond = isEmpty() ? 0 : Math.multiplyExact(fileSize / filetype.extent() + 1, filetype.size());
        return Math.ceilDiv(firstAtOrBeyond(fileSize, 0, beyond), etypeBytes);
    }

    /** Describes where visible bytes lie, by their positions. */
    void walk(long from, long to, StridedRuns action) {
        StridedRuns.walk(
                filetype,
                from,
                to,
                (offset, visible, length, stride, runs) ->
                        action.accept(displacement + offset, visible, length, stride, runs));
    }
}
