package mpi;

import io.jbtl.memory.ArrayBytes;
import io.jbtl.memory.DirectBuffers;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.SpanView;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the API's buffer, count and datatype into the core's. */
final class Buffers {
    private static final byte[] NOTHING = {};

    /** A direct buffer's segment, since making one takes longer than sending a word. It also has the span of the first call, since most calls repeat. */
    private record Known(Buffer buffer, MemorySegment segment, Datatype type, long count, Span span) {}

    /** Nothing else refers to an entry, so it keeps no buffer alive. Threads may race to write one, which is harmless since it is immutable. */
    @SuppressWarnings({"unchecked", "rawtypes"})
    private static final @Nullable WeakReference<Known>[] KNOWN = new WeakReference[1024];

    private Buffers() {}

    static Span span(@Nullable Object buf, long count, @Nullable Datatype type) {
        return span(new SpanView(), buf, count, type);
    }

    @SuppressWarnings("ReferenceEquality") // A datatype is its identity.
    static Span span(SpanView view, @Nullable Object buf, long count, @Nullable Datatype type) {
        Known known = buf instanceof Buffer ? known(buf) : null;
        if (known != null && known.type == type && known.count == count && !known.type.isNull()) {
            return known.span;
        }
        return spanAnew(view, buf, known, count, type);
    }

    @SuppressWarnings("ReferenceEquality") // Buffers are equal by their contents.
    private static @Nullable Known known(Object buffer) {
        WeakReference<Known> entry = KNOWN[slot(buffer)];
        Known known = entry == null ? null : entry.get();
        return known != null && known.buffer == buffer ? known : null;
    }

    private static int slot(Object buffer) {
        return System.identityHashCode(buffer) & (KNOWN.length - 1);
    }

    private static Span spanAnew(
            SpanView view, @Nullable Object buf, @Nullable Known known, long count, @Nullable Datatype type) {
        if (!(buf instanceof Buffer buffer) || !buffer.isDirect() || type == null || type.reachesBack) {
            return span(view, buf, 0, count, type);
        } else if (known != null) {
            return span(view, known.segment, 0, count, type);
        }
        MemorySegment segment = segment(buffer);
        Span span = span(new SpanView(), segment, 0, count, type);
        KNOWN[slot(buffer)] = new WeakReference<>(new Known(buffer, segment, type, count, span));
        return span;
    }

    /** Views the items from {@code offset} bytes into the buffer. */
    static Span span(SpanView view, @Nullable Object buf, long offset, long count, @Nullable Datatype given) {
        io.jbtl.mpi.Datatype layout = Datatype.layoutOf(given);
        Datatype type = Objects.requireNonNull(given);
        checkCount(count);
        long skipped = count == 0 ? 0 : offset;
        try {
            if (buf instanceof Buffer buffer) {
                return wrap(view, buffer, skipped, count, type);
            }
            // The bytes of any other array take any type, as they do in Open MPI.
            Object memory = buf == null ? NOTHING : buf.getClass() == type.base.arrayClass ? buf : asBytes(buf);
            return view.wrap(memory, skipped == 0 ? 0 : skipped / elementBytes(memory), count, layout);
        } catch (IndexOutOfBoundsException e) {
            throw new ErrorClassException(
                    MPI.ERR_BUFFER,
                    (buf == null ? "a null buffer" : "the buffer") + " cannot hold count " + count
                            + " of the datatype: " + e.getMessage());
        } catch (IllegalArgumentException e) {
            throw new ErrorClassException(MPI.ERR_TYPE, "the buffer does not suit the datatype: " + e.getMessage());
        }
    }

    /** A datatype may reach back from a slice into what it was sliced from, but not past the slice's end. */
    private static Span wrap(SpanView view, Buffer buffer, long offset, long count, Datatype type) {
        if (buffer.hasArray()
                && buffer.array().getClass() == type.base.arrayClass
                && buffer.arrayOffset() + buffer.capacity() == Array.getLength(buffer.array())) {
            return view.wrap(
                    buffer.array(), buffer.arrayOffset() + offset / elementBytes(buffer), count, type.layout());
        }
        MemorySegment slice = segment(buffer);
        MemorySegment whole = slice;
        if (type.reachesBack) {
            whole = slice.heapBase().map(ArrayBytes::view).orElseGet(() -> segment(DirectBuffers.rootOf(buffer)));
            whole = slice.isReadOnly() ? whole.asReadOnly() : whole;
        }
        long before = slice.address() - whole.address();
        return view.wrap(whole.asSlice(0, before + slice.byteSize()), before + offset, count, type.layout());
    }

    /** Anything else is left for the core to take or refuse. */
    private static Object asBytes(Object array) {
        boolean numbers = array.getClass().isArray()
                && !(array instanceof Object[] || array instanceof byte[] || array instanceof boolean[]);
        return numbers ? ArrayBytes.view(array) : array;
    }

    static MemorySegment segment(Buffer buffer) {
        return MemorySegment.ofBuffer(buffer.duplicate().clear());
    }

    /** Does {@code MPI.slice}, which the classes that ranks share may not call. */
    static ByteBuffer slice(ByteBuffer buffer, int offset) {
        return buffer.clear().position(offset).slice().order(ByteOrder.nativeOrder());
    }

    /** Returns the size of what an array or a buffer counts in. */
    static int elementBytes(Object memory) {
        if (memory instanceof LongBuffer || memory instanceof DoubleBuffer) {
            return Long.BYTES;
        } else if (memory instanceof IntBuffer || memory instanceof FloatBuffer) {
            return Integer.BYTES;
        } else if (memory instanceof ShortBuffer || memory instanceof CharBuffer) {
            return Short.BYTES;
        }
        return memory.getClass().isArray() ? 1 << ArrayBytes.shift(memory) : 1;
    }

    static long checkCount(long count) {
        if (count < 0) {
            throw new ErrorClassException(MPI.ERR_COUNT, "the count is " + count + ", but must be 0 or more");
        }
        return count;
    }

    static long[] longs(int[] numbers) {
        return longs(numbers, numbers.length);
    }

    /** Returns the first {@code length} counts or displacements. */
    static long[] longs(int @Nullable [] numbers, int length) {
        return widen(numbers, new long[length]);
    }

    /** Fills {@code wide} with the first counts or displacements, and returns it. */
    static long[] widen(int @Nullable [] numbers, long[] wide) {
        int length = wide.length;
        if (numbers == null || numbers.length < length) {
            throw new ErrorClassException(
                    MPI.ERR_ARG,
                    "an array of counts or displacements needs " + length + " entries, and is "
                            + Arrays.toString(numbers));
        }

        for (int i = 0; i < length; i++) {
            wide[i] = numbers[i];
        }
        return wide;
    }
}
