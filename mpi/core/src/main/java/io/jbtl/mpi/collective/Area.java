package io.jbtl.mpi.collective;

import java.util.Arrays;
import java.util.Objects;

/** Bytes in one of a collective's three buffers. */
record Area(Buffer buffer, long offset, long bytes) {
    enum Buffer {
        IN,
        OUT,
        TEMP
    }

    static final Area NONE = new Area(Buffer.TEMP, 0, 0);

    static Area in(long bytes) {
        return new Area(Buffer.IN, 0, bytes);
    }

    static Area out(long bytes) {
        return new Area(Buffer.OUT, 0, bytes);
    }

    Area slice(long at, long length) {
        Objects.checkFromIndexSize(at, length, bytes);
        return new Area(buffer, offset + at, length);
    }

    /** Returns the parts from {@code first} up to {@code end}, where part i starts at {@code offsets[i]}. */
    Area parts(long[] offsets, int first, int end) {
        return slice(offsets[first], offsets[end] - offsets[first]);
    }

    /** Cuts it into parts that are as equal as whole units allow. */
    Area[] cut(int count, int unit) {
        long each = bytes / unit / count;
        long larger = bytes / unit % count;
        Area[] parts = new Area[count];
        Arrays.setAll(parts, i -> slice((i * each + Math.min(i, larger)) * unit, (each + (i < larger ? 1 : 0)) * unit));
        return parts;
    }

    boolean isFollowedBy(Area next) {
        return buffer == next.buffer && offset + bytes == next.offset;
    }

    Area plus(Area next) {
        return new Area(buffer, offset, bytes + next.bytes);
    }
}
