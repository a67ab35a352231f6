package io.jbtl.mpi.osc;

import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** This rank's memory in a window, as pieces by their displacements. Callers hold the progress lock. */
final class ExposedMemory {
    /** Stands for the displacement of a piece that has no bytes, which may be attached and detached all the same. */
    private static final long EMPTY = -1;

    private final TreeMap<Long, MemorySegment> pieces = new TreeMap<>();

    /** The displacements of the pieces that start at an address. */
    private final Map<Long, ArrayDeque<Long>> byAddress = new HashMap<>();

    /** Adds a piece at the next multiple of 8 after the last, and returns that. */
    long attach(MemorySegment memory) {
        Map.Entry<Long, MemorySegment> last = pieces.lastEntry();
        long end = last == null ? 0 : last.getKey() + last.getValue().byteSize();
        long displacement = Math.ceilDiv(end, Long.BYTES) * Long.BYTES;
        if (memory.byteSize() != 0) {
            pieces.put(displacement, memory);
        }
        byAddress
                .computeIfAbsent(memory.address(), _ -> new ArrayDeque<>(1))
                .add(memory.byteSize() == 0 ? EMPTY : displacement);
        return displacement;
    }

    void detach(MemorySegment memory) {
        ArrayDeque<Long> displacements = byAddress.get(memory.address());
        if (displacements == null) {
            throw new IllegalArgumentException("this memory is not attached to the window");
        }
        pieces.remove(displacements.remove());
        if (displacements.isEmpty()) {
            byAddress.remove(memory.address());
        }
    }

    /** Aims a buffer at items, or throws {@link IndexOutOfBoundsException} unless one piece holds them all. */
    void aim(TypedBuffer items, long at, long count, TypeMap type) {
        Long start = pieces.floorKey(at + type.lowestByte(count));
        if (start == null) {
            throw new IndexOutOfBoundsException(at);
        }
        items.wrap(Objects.requireNonNull(pieces.get(start)), at - start, count, type);
    }
}
