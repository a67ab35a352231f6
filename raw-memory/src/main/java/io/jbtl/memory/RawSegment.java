package io.jbtl.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.util.Objects;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * A segment, accessed by byte offset in the machine's byte order.
 *
 * <p>An access through {@link MemorySegment} passes a dozen methods and a var handle, which costs microseconds until C2
 * has compiled it, and tens of milliseconds the first time. So where the JVM was started with {@code --add-exports
 * java.base/jdk.internal.misc=io.jbtl.memory} (or {@code =ALL-UNNAMED}), this class uses the JDK's {@link Unsafe}
 * instead. Without the flag it uses the segment, with the same results. No class outside this module uses {@code Unsafe}.
 *
 * <p><b>The caller checks the offset of every single load and store</b>; copies check their own bounds. Any thread may
 * access a buffer, but none while another calls {@link #wrapOwned}.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A raw copy either returns or ends the JVM.
public final class RawSegment {
    /** Whether the JVM lets this class use {@link Unsafe}. */
    public static final boolean UNSAFE_EXPORTED =
            Object.class.getModule().isExported("jdk.internal.misc", RawSegment.class.getModule());

    @SuppressWarnings("NullAway") // It is used only where it is exported.
    static final Unsafe UNSAFE = UNSAFE_EXPORTED ? Unsafe.getUnsafe() : null;

    /** Where the elements of a long[] or double[] begin. HotSpot aligns them to 8 bytes. */
    private static final long WIDE_BASE = UNSAFE_EXPORTED ? Unsafe.ARRAY_LONG_BASE_OFFSET : 0;

    /** Where the elements of any other primitive array begin. */
    private static final long NARROW_BASE = UNSAFE_EXPORTED ? Unsafe.ARRAY_BYTE_BASE_OFFSET : 0;

    static final boolean USABLE = UNSAFE_EXPORTED
            && Unsafe.ARRAY_DOUBLE_BASE_OFFSET == WIDE_BASE
            && Unsafe.ARRAY_BOOLEAN_BASE_OFFSET == NARROW_BASE
            && Unsafe.ARRAY_SHORT_BASE_OFFSET == NARROW_BASE
            && Unsafe.ARRAY_CHAR_BASE_OFFSET == NARROW_BASE
            && Unsafe.ARRAY_INT_BASE_OFFSET == NARROW_BASE
            && Unsafe.ARRAY_FLOAT_BASE_OFFSET == NARROW_BASE
            && UNSAFE.unalignedAccess();

    /** Up to this length, moving words is quicker than a call of the bulk copy. */
    private static final int SHORT_COPY = 32;

    /** The class of the scope of a direct buffer's segment. Neither it nor the global scope can be closed. */
    private static final Class<?> BUFFER_SCOPE =
            MemorySegment.ofArray(new byte[0]).scope().getClass();

    private static final MemorySegment.Scope GLOBAL = Arena.global().scope();

    private MemorySegment segment = MemorySegment.NULL;
    private long address;
    private long size;
    private boolean raw;

    /** Makes an empty buffer, to {@link #wrapOwned} a segment later. */
    public RawSegment() {}

    /**
     * Returns a buffer on memory whose lifetime the caller controls. The arena is not checked, so the caller must not
     * access the buffer once the memory is freed or unmapped.
     */
    public static RawSegment ofOwned(MemorySegment segment) {
        RawSegment buffer = new RawSegment();
        buffer.wrapOwned(segment);
        return buffer;
    }

    /** Points this buffer at other memory whose lifetime the caller controls, without allocating. */
    public void wrapOwned(MemorySegment segment) {
        this.segment = segment;
        address = segment.address();
        size = segment.byteSize();
        raw = USABLE && segment.isNative() && !segment.isReadOnly();
    }

    /** Does {@link #wrapOwned(MemorySegment)} if the segment is another one, and checks that a range lies in it. */
    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"}) // An equal one is wrapped again.
    public void wrapOwned(MemorySegment segment, long offset, int length) {
        if (segment != this.segment) {
            wrapOwned(segment);
        }
        if ((offset | length) < 0 || length > size - offset) {
            Objects.checkFromIndexSize(offset, length, size);
        }
    }

    public MemorySegment segment() {
        return segment;
    }

    /** Returns whether accesses bypass the segment. */
    public boolean isRaw() {
        return raw;
    }

    public byte getByte(long offset) {
        return raw ? UNSAFE.getByte(null, address + offset) : CheckedAccess.getByte(segment, offset);
    }

    public void putByte(long offset, byte value) {
        if (raw) {
            UNSAFE.putByte(null, address + offset, value);
        } else {
            CheckedAccess.putByte(segment, offset, value);
        }
    }

    public int getInt(long offset) {
        return raw ? UNSAFE.getInt(null, address + offset) : CheckedAccess.getInt(segment, offset);
    }

    public void putInt(long offset, int value) {
        if (raw) {
            UNSAFE.putInt(null, address + offset, value);
        } else {
            CheckedAccess.putInt(segment, offset, value);
        }
    }

    public long getLong(long offset) {
        return raw ? UNSAFE.getLong(null, address + offset) : CheckedAccess.getLong(segment, offset);
    }

    public void putLong(long offset, long value) {
        if (raw) {
            UNSAFE.putLong(null, address + offset, value);
        } else {
            CheckedAccess.putLong(segment, offset, value);
        }
    }

    /** Loads an aligned word. No later access moves before it. */
    public long getLongAcquire(long offset) {
        return raw ? UNSAFE.getLongVolatile(null, address + offset) : CheckedAccess.getLongVolatile(segment, offset);
    }

    /** Stores an aligned word. No earlier access moves after it. */
    public void putLongRelease(long offset, long value) {
        if (raw) {
            // The JIT's first tier would make putLongRelease a volatile store, which drains the store buffer.
            UNSAFE.storeFence();
            UNSAFE.putLong(null, address + offset, value);
        } else {
            CheckedAccess.putLongRelease(segment, offset, value);
        }
    }

    /** Does {@link #putLongRelease}, and no later {@link #getLongAcquire} moves before it. */
    public void putLongVolatile(long offset, long value) {
        if (raw) {
            UNSAFE.putLongVolatile(null, address + offset, value);
        } else {
            CheckedAccess.putLongVolatile(segment, offset, value);
        }
    }

    /** Sets {@code length} bytes to one value. */
    public void fill(long offset, long length, byte value) {
        if (raw) {
            Objects.checkFromIndexSize(offset, length, size);
            UNSAFE.setMemory(null, address + offset, length, value);
        } else {
            segment.asSlice(offset, length).fill(value);
        }
    }

    /** Copies bytes of any primitive array, from a byte offset in it, into this buffer. */
    public void putBytes(long offset, Object array, long arrayOffset, long length) {
        if (raw
                && (offset | arrayOffset | length) >= 0
                && length <= size - offset
                && length <= ArrayBytes.size(array) - arrayOffset) {
            long base = base(array);
            if (length == Long.BYTES) {
                UNSAFE.putLong(null, address + offset, UNSAFE.getLong(array, base + arrayOffset));
            } else {
                copy(array, base + arrayOffset, null, address + offset, length);
            }
        } else {
            CheckedAccess.putBytes(segment, offset, array, arrayOffset, length); // It also throws for bad bounds.
        }
    }

    /** Copies bytes of this buffer to a byte offset in any primitive array. In a boolean[], any but 0 is true. */
    public void getBytes(long offset, Object array, long arrayOffset, long length) {
        if (raw
                && (offset | arrayOffset | length) >= 0
                && length <= size - offset
                && length <= ArrayBytes.size(array) - arrayOffset) {
            long base = base(array);
            if (array instanceof boolean[] flags) {
                getBooleans(offset, flags, (int) arrayOffset, (int) length);
            } else if (length == Long.BYTES) {
                UNSAFE.putLong(array, base + arrayOffset, UNSAFE.getLong(null, address + offset));
            } else {
                copy(null, address + offset, array, base + arrayOffset, length);
            }
        } else {
            CheckedAccess.getBytes(segment, offset, array, arrayOffset, length);
        }
    }

    /** Copies bytes of anybody's segment into this buffer. */
    public void put(long offset, MemorySegment source, long sourceOffset, long length) {
        if (raw && fits(offset, length, size) && isRawRange(source, sourceOffset, length)) {
            copy(null, source.address() + sourceOffset, null, address + offset, length);
            Reference.reachabilityFence(source);
        } else {
            MemorySegment.copy(source, sourceOffset, segment, offset, length);
        }
    }

    /** Copies bytes of this buffer into anybody's segment. */
    public void get(long offset, MemorySegment target, long targetOffset, long length) {
        if (raw && fits(offset, length, size) && isRawRange(target, targetOffset, length) && !target.isReadOnly()) {
            copy(null, address + offset, null, target.address() + targetOffset, length);
            Reference.reachabilityFence(target);
        } else {
            MemorySegment.copy(segment, offset, target, targetOffset, length);
        }
    }

    /** Does what {@link MemorySegment#copy(MemorySegment, long, MemorySegment, long, long)} does. */
    public static void copyBetween(
            MemorySegment source, long sourceOffset, MemorySegment target, long targetOffset, long length) {
        if (USABLE
                && isRawRange(source, sourceOffset, length)
                && isRawRange(target, targetOffset, length)
                && !target.isReadOnly()) {
            UNSAFE.copyMemory(null, source.address() + sourceOffset, null, target.address() + targetOffset, length);
            Reference.reachabilityFence(source);
            Reference.reachabilityFence(target);
        } else {
            MemorySegment.copy(source, sourceOffset, target, targetOffset, length);
        }
    }

    /** Returns the long, or else the int, at an offset of any segment. It checks the offset and the arena. */
    public static long getInteger(MemorySegment segment, long offset, boolean isLong) {
        if (!USABLE || !isRawRange(segment, offset, isLong ? Long.BYTES : Integer.BYTES)) {
            return isLong
                    ? segment.get(ValueLayout.JAVA_LONG_UNALIGNED, offset)
                    : segment.get(ValueLayout.JAVA_INT_UNALIGNED, offset);
        }
        long value = isLong
                ? UNSAFE.getLong(null, segment.address() + offset)
                : UNSAFE.getInt(null, segment.address() + offset);
        Reference.reachabilityFence(segment);
        return value;
    }

    /** Sets the same. */
    public static void putInteger(MemorySegment segment, long offset, boolean isLong, long value) {
        boolean raw =
                USABLE && isRawRange(segment, offset, isLong ? Long.BYTES : Integer.BYTES) && !segment.isReadOnly();
        if (raw && isLong) {
            UNSAFE.putLong(null, segment.address() + offset, value);
        } else if (raw) {
            UNSAFE.putInt(null, segment.address() + offset, (int) value);
        } else if (isLong) {
            segment.set(ValueLayout.JAVA_LONG_UNALIGNED, offset, value);
        } else {
            segment.set(ValueLayout.JAVA_INT_UNALIGNED, offset, (int) value);
        }
        Reference.reachabilityFence(segment);
    }

    /** Returns whether a segment's memory lasts for as long as the segment is reachable, and any thread may use it. */
    @SuppressWarnings("ReferenceEquality") // There is one global scope.
    public static boolean cannotBeClosed(MemorySegment segment) {
        MemorySegment.Scope scope = segment.scope();
        return scope.getClass() == BUFFER_SCOPE || scope == GLOBAL;
    }

    static boolean isRawRange(MemorySegment segment, long offset, long length) {
        return cannotBeClosed(segment) && segment.isNative() && fits(offset, length, segment.byteSize());
    }

    private static boolean fits(long offset, long length, long size) {
        return (offset | length) >= 0 && length <= size - offset;
    }

    /** The JVM assumes that a boolean is 0 or 1, which a peer's bytes need not be. */
    private void getBooleans(long offset, boolean[] flags, int index, int count) {
        for (int i = 0; i < count; i++) {
            flags[index + i] = UNSAFE.getByte(null, address + offset + i) != 0;
        }
    }

    /** Copies between two arrays, whose bounds the caller has checked, if that can be done raw. */
    static boolean tryCopyArrays(Object source, long sourceOffset, Object target, long targetOffset, long length) {
        if (!USABLE || target instanceof boolean[]) {
            return false;
        }
        UNSAFE.copyMemory(source, base(source) + sourceOffset, target, base(target) + targetOffset, length);
        return true;
    }

    static long base(Object array) {
        return WIDE_BASE == NARROW_BASE || array instanceof double[] || array instanceof long[]
                ? WIDE_BASE
                : NARROW_BASE;
    }

    /** The two ranges do not overlap. */
    static void copy(@Nullable Object source, long from, @Nullable Object target, long to, long length) {
        if (length >= Long.BYTES && length <= SHORT_COPY) {
            long last = length - Long.BYTES;
            for (int at = 0; at < last; at += Long.BYTES) {
                UNSAFE.putLong(target, to + at, UNSAFE.getLong(source, from + at));
            }
            UNSAFE.putLong(target, to + last, UNSAFE.getLong(source, from + last));
        } else if (length == Integer.BYTES) {
            UNSAFE.putInt(target, to, UNSAFE.getInt(source, from));
        } else if (length != 0) {
            UNSAFE.copyMemory(source, from, target, to, length);
        }
    }
}
