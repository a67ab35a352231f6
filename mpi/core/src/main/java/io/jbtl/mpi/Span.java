package io.jbtl.mpi;

import io.jbtl.mpi.datatype.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;

/**
 * A view of elements to send or to receive into: a primitive array, a {@link ByteBuffer} or a {@link MemorySegment} of
 * any size. Bytes travel as they are, so the two sides need not use the same kind of memory.
 *
 * <p>A span is immutable, and any thread may use it; keep one, and messages allocate nothing. The memory is the
 * caller's, who must leave it alone while an operation uses it.
 */
public sealed interface Span permits TypedBuffer {
    /** Returns a span with no elements. */
    static Span empty() {
        return TypedBuffer.EMPTY;
    }

    /** Views a whole array of any primitive type, a segment's bytes, or a buffer's bytes from position to limit. */
    static Span of(Object memory) {
        return TypedBuffer.of(memory);
    }

    /** Views {@code count} elements of what {@link #of(Object)} would view, from {@code index}. */
    static Span of(Object memory, long index, long count) {
        return TypedBuffer.of(memory).slice(index, count);
    }

    /** Views a segment as numbers in the machine's byte order, which matters to reductions and to counts. */
    static Span of(MemorySegment segment, ValueLayout element) {
        return TypedBuffer.of(segment, element);
    }

    /** Returns the number of elements. */
    long count();

    /** Returns the number of bytes. */
    long bytes();

    /** Views {@code count} of the elements, from {@code index}. */
    Span slice(long index, long count);
}
