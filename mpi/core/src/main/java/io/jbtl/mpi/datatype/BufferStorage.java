package io.jbtl.mpi.datatype;

import io.jbtl.memory.ArrayBytes;
import io.jbtl.memory.RawSegment;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Fragment;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The memory under a {@link TypedBuffer}, which is a primitive array or a segment, and the copies of one contiguous run
 * of it. Positions are in bytes from the start of the array or the segment. It is a superclass, and not a field, so that
 * a span is one object.
 */
abstract class BufferStorage {

    /** The array, or null if the memory is a segment. */
    @Nullable
    Object array;

    /** The segment. For an array it is a view that is made when it is first needed. */
    @Nullable
    MemorySegment segment;

    /** No segment can view a {@code boolean[]}. */
    final MemorySegment segment() {
        if (segment == null) {
            segment = ArrayBytes.view(Objects.requireNonNull(array));
        }
        return segment;
    }

    final void writeTo(Claim claim, int claimAt, long at, int length) {
        if (array != null) {
            claim.putBytes(claimAt, array, at, length);
        } else {
            claim.put(claimAt, segment(), at, length);
        }
    }

    final void readFrom(Fragment from, int fromAt, long at, int length) {
        if (array != null) {
            from.getBytes(fromAt, array, at, length);
        } else {
            from.get(fromAt, segment(), at, length);
        }
    }

    final void copyFrom(BufferStorage from, long fromAt, long at, long length) {
        if (length == 0 || (hasBaseOf(from) && address(at) == from.address(fromAt))) {
            return;
        }
        if (from.array == null) {
            if (array == null) {
                RawSegment.copyBetween(from.segment(), fromAt, segment(), at, length);
            } else {
                ArrayBytes.fromSegment(from.segment(), fromAt, array, at, length);
            }
        } else if (array != null
                && (RawSegment.UNSAFE_EXPORTED
                        || array instanceof boolean[]
                        || array.getClass() == from.array.getClass())) {
            ArrayBytes.copy(from.array, fromAt, array, at, length);
        } else {
            // Without raw access, a copy that changes the type needs a segment, and this one is kept.
            ArrayBytes.toSegment(from.array, fromAt, segment(), at, length);
        }
    }

    /** Returns where a position lies: in native memory, or else in its array. */
    final long address(long at) {
        return array != null ? at : segment().address() + at;
    }

    /** Returns whether both are native, or both lie in the same array. */
    @SuppressWarnings("ReferenceEquality") // Arrays are compared by identity.
    final boolean hasBaseOf(BufferStorage other) {
        return base() == other.base();
    }

    private @Nullable Object base() {
        return array != null || segment().isNative()
                ? array
                : segment().heapBase().orElse(segment());
    }

    final long getWord(long at) {
        return array != null ? ArrayBytes.getLong(array, at) : segment().get(ValueLayout.JAVA_LONG_UNALIGNED, at);
    }
}
