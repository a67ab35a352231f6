package io.jbtl.mpi.datatype;

import io.jbtl.memory.RawSegment;
import java.lang.foreign.MemorySegment;

/** Checks that an operation may use a segment, before the operation begins. */
final class SegmentAccess {
    /** A thread that never runs. A segment that it may access is confined to no thread. */
    private static final Thread OTHER_THREAD = new Thread("jbtl-unstarted");

    private SegmentAccess() {}

    static void check(MemorySegment segment, boolean written, boolean anyThread) {
        if (written && segment.isReadOnly()) {
            throw new IllegalArgumentException("cannot receive into read-only memory");
        }
        if (RawSegment.cannotBeClosed(segment)) {
            return;
        }
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("the arena of this span is closed");
        }
        if (!segment.isAccessibleBy(anyThread ? OTHER_THREAD : Thread.currentThread())) {
            throw new IllegalArgumentException(
                    "this span is confined to one thread, and another may have to copy it: use Arena.ofShared()");
        }
    }
}
