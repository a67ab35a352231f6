package io.jbtl.mpi;

import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;

/**
 * One span that is aimed at new memory for each call, for a library whose own callers pass an array, an offset and a
 * count. Wrapping a primitive array allocates nothing.
 *
 * <p>One thread at a time may use it, and must not wrap or clear it while an operation uses its span. The memory stays
 * the caller's, but the view keeps it reachable until it is cleared or wraps other memory.
 */
public final class SpanView {
    private final TypedBuffer span = new TypedBuffer();
    private boolean wrapped;

    /** Makes a view of nothing. */
    public SpanView() {}

    /**
     * Returns this view's one span, now of what {@link Span#of(Object, long, long, Datatype)} would view. If that would
     * throw, so does this, and the span stays as it was.
     */
    public Span wrap(Object memory, long index, long count, Datatype type) {
        span.wrap(memory, index, count, (TypeMap) type);
        wrapped = true;
        return span;
    }

    /** Empties the span, so that the collector can free the memory that it viewed. */
    public void clear() {
        if (wrapped) {
            wrapped = false;
            span.clear();
        }
    }
}
