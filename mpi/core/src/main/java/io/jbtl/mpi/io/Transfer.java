package io.jbtl.mpi.io;

import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;

/**
 * One rank's read or write: a span, and the visible bytes of a view that it stands for. It is packed a piece at a time, so that memory is bounded
 * whatever the datatypes.
 *
 * @param from the first visible byte
 */
record Transfer(View view, long from, TypedBuffer items, boolean writes) {
    static final int PIECE_BYTES = 1 << 20;

    /** Returns the visible byte after the last. */
    long to() {
        return from + items.bytes();
    }

    /** Puts the data for {@code length} visible bytes from {@code visible} at the start of an array, as the file is to have it. */
    void pack(long visible, int length, byte[] into) {
        long start = visible - from;
        if (!view.swapsBytes()) {
            TypedBuffer.of(into).take(0, items, start, length);
            return;
        }
        long whole = elementBoundary(start, -1);
        System.arraycopy(swapped(whole, elementBoundary(start + length, 1)), (int) (start - whole), into, 0, length);
    }

    /** Stores what was read. Once all is in, the caller calls {@link #finishRead}. */
    void unpack(long visible, int length, byte[] bytes) {
        items.take(visible - from, TypedBuffer.of(bytes), 0, length);
    }

    /** Puts the numbers among the first {@code bytes} into the machine's byte order, and returns {@code bytes}. */
    long finishRead(long bytes) {
        long whole = view.swapsBytes() ? elementBoundary(bytes, -1) : 0;
        for (long start = 0, end; start < whole; start = end) {
            end = elementBoundary(Math.min(whole, start + PIECE_BYTES), -1);
            items.take(start, TypedBuffer.of(swapped(start, end)), 0, end - start);
        }
        return bytes;
    }

    /** Returns the nearest offset of the packed data, in one direction, that is not inside an element. */
    private long elementBoundary(long offset, int step) {
        long boundary = offset;
        while (items.signature().elements(boundary) < 0) {
            boundary += step;
        }
        return boundary;
    }

    /** Returns a part of the packed data with each element's bytes reversed. */
    private byte[] swapped(long start, long end) {
        TypeMap signature = items.signature();
        byte[] bytes = new byte[(int) (end - start)];
        TypedBuffer.of(bytes).take(0, items, start, bytes.length);
        for (int element = 0, size; element < bytes.length; element += size) {
            size = signature.elementBytesAt(start + element);
            for (int low = element, high = element + size - 1; low < high; low++, high--) {
                byte kept = bytes[low];
                bytes[low] = bytes[high];
                bytes[high] = kept;
            }
        }
        return bytes;
    }
}
