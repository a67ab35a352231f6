package io.jbtl.mpi.collective;

import java.util.Arrays;
import java.util.Objects;

/** Bytes in one of a collective's three buffers. */
record BufferRange(Buffer buffer, long offset, long bytes) {
    enum Buffer {
        IN,
        OUT,
        TEMP
    }

    static final BufferRange NONE = new BufferRange(Buffer.TEMP, 0, 0);

    static BufferRange in(long bytes) {
        return new BufferRange(Buffer.IN, 0, bytes);
    }

    static BufferRange out(long bytes) {
        return new BufferRange(Buffer.OUT, 0, bytes);
    }

    BufferRange slice(long at, long length) {
        Objects.checkFromIndexSize(at, length, bytes);
        return new BufferRange(buffer, offset + at, length);
    }

    /** Returns the parts from {@code first} up to {@code end}, where part i starts at {@code offsets[i]}. */
    BufferRange parts(long[] offsets, int first, int end) {
        return slice(offsets[first], offsets[end] - offsets[first]);
    }

    /** Cuts it into parts that are as equal as whole units allow. */
    BufferRange[] cut(int count, int unit) {
        long each = bytes / unit / count;
        long larger = bytes / unit % count;
        BufferRange[] parts = new BufferRange[count];
        Arrays.setAll(parts, i -> slice((i * each + Math.min(i, larger)) * unit, (each + (i < larger ? 1 : 0)) * unit));
        return parts;
    }

    boolean isFollowedBy(BufferRange next) {
        return buffer == next.buffer && offset + bytes == next.offset;
    }

    BufferRange plus(BufferRange next) {
        return new BufferRange(buffer, offset, bytes + next.bytes);
    }
}
