package mpi;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A datatype may reach backwards from the start of a slice, and a direct slice does not tell what it is part of. So once a
 * program has made such a type, {@code MPI.slice} notes the buffers that it slices.
 */
final class SliceParents {
    private static final List<WeakReference<Buffer>> PARENTS = new ArrayList<>();

    private static volatile boolean needed;

    private SliceParents() {}

    static boolean isNeeded() {
        return needed;
    }

    static void noteType(io.jbtl.mpi.Datatype type) {
        if (type.trueLowerBound() < 0 || type.extent() < 0) {
            needed = true;
        }
    }

    static <T extends Buffer> T note(T parent) {
        if (needed && parent.isDirect()) {
            add(parent);
        }
        return parent;
    }

    private static synchronized void add(Buffer parent) {
        PARENTS.removeIf(known -> known.refersTo(null) || known.refersTo(parent));
        PARENTS.add(new WeakReference<>(parent));
    }

    /** Returns the largest known buffer that this one is the end of. */
    static Buffer widen(Buffer slice) {
        return needed ? largestAround(slice) : slice;
    }

    private static synchronized Buffer largestAround(Buffer slice) {
        Buffer largest = slice;
        MemorySegment inner = Buffers.segment(slice);
        for (WeakReference<Buffer> known : PARENTS) {
            Buffer parent = known.get();
            MemorySegment outer = parent == null ? inner : Buffers.segment(parent);
            if (parent != null
                    && outer.address() < inner.address()
                    && outer.address() + outer.byteSize() == inner.address() + inner.byteSize()) {
                largest = parent;
                inner = outer;
            }
        }
        return largest;
    }
}
