package io.jbtl.mpijava;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.SpanView;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns the counts and displacements of a collective's buffer into the core's form, without allocating. */
public final class BufferParts {
    public final long[] counts;

    /** In items, from the start of the span. */
    public final long[] displacements;

    public BufferParts(int members) {
        counts = new long[members];
        displacements = new long[members];
    }

    /** Takes the counts, and returns their sum. Further entries are ignored. */
    public long setCounts(String role, int @Nullable [] given) {
        int[] checked = oneEach(role, "counts", given);
        long total = 0;
        for (int i = 0; i < counts.length; i++) {
            if (checked[i] < 0) {
                throw new IllegalArgumentException(
                        role + "counts[" + i + "] is " + checked[i] + ", but must be 0 or more");
            }
            counts[i] = checked[i];
            total += checked[i];
        }
        return total;
    }

    private int[] oneEach(String role, String name, int @Nullable [] given) {
        if (given == null || given.length < counts.length) {
            throw new IllegalArgumentException(
                    role + name + (given == null ? " is null" : " has length " + given.length)
                            + ", but needs an entry for each of the " + counts.length + " ranks");
        }
        return given;
    }

    /** Checks each part, and returns a view from the lowest to the highest. A displacement may be negative. */
    public Span span(
            SpanView view,
            String role,
            @Nullable Object buffer,
            int offset,
            int @Nullable [] given,
            int @Nullable [] places,
            ItemType type) {
        if (setCounts(role, given) == 0) {
            return Span.empty();
        }
        int[] checked = oneEach(role, "displs", places);
        long first = Long.MAX_VALUE;
        long end = Long.MIN_VALUE;
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] != 0) {
                first = Math.min(first, checked[i]);
                end = Math.max(end, checked[i] + counts[i]);
            }
        }
        for (int i = 0; i < counts.length; i++) {
            displacements[i] = checked[i] - first;
        }
        try {
            return type.span(view, role, buffer, type.originOf(offset, first), end - first);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "with " + role + "counts " + Arrays.toString(given) + " and displs " + Arrays.toString(places)
                            + ", " + e.getMessage(),
                    e);
        }
    }

    /** Checks each part of an array of objects, and returns the parts. */
    public ObjectItems[] objects(
            String role,
            @Nullable Object buffer,
            int offset,
            int @Nullable [] given,
            int @Nullable [] places,
            ItemType type) {
        setCounts(role, given);
        int[] checked = oneEach(role, "displs", places);
        ObjectItems[] parts = new ObjectItems[counts.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = ObjectItems.of(
                    type, role, buffer, counts[i] == 0 ? 0 : type.originOf(offset, checked[i]), (int) counts[i]);
        }
        return parts;
    }

    /** Does the same for parts of one count, one after the other. */
    public ObjectItems[] objects(String role, @Nullable Object buffer, int offset, int count, ItemType type) {
        ObjectItems[] parts = new ObjectItems[counts.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = ObjectItems.of(type, role, buffer, type.originOf(offset, (long) i * count), count);
        }
        return parts;
    }
}
