package io.jbtl.mpijava;

import io.jbtl.mpi.Datatype;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.SpanView;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * An mpiJava datatype: a layout of the elements of one kind of array. The core measures it in bytes, and mpiJava in
 * elements. A layout of objects is kept as the same layout of ints. Immutable.
 *
 * <p>A check throws {@link IllegalArgumentException}. Its {@code role} is "", "send" or "recv", the start of the names of
 * the arguments.
 */
public final class ItemType {
    /** The layout, for the core. */
    public final Datatype layout;

    /** The class of the arrays that hold it, or null if those are of objects or it is only bounds. */
    public final @Nullable Class<?> arrayClass;

    public final boolean holdsObjects;

    /** The bytes of one element in {@link #layout}. */
    public final int unit;

    /** The bytes of one item in {@link #layout}. */
    public final long itemBytes;

    private final String baseName;
    private final Object emptyArray;

    public ItemType(String baseName, Object emptyArray, int unit, Datatype layout) {
        this.baseName = baseName;
        this.emptyArray = emptyArray;
        this.unit = unit;
        this.layout = layout;
        itemBytes = layout.size();
        holdsObjects = emptyArray instanceof Object[];
        arrayClass = holdsObjects ? null : emptyArray.getClass();
    }

    /** Returns a type with the same base and another layout. */
    public ItemType with(Datatype other) {
        return new ItemType(baseName, emptyArray, unit, other);
    }

    public boolean hasBaseOf(ItemType other) {
        return emptyArray.getClass() == other.emptyArray.getClass();
    }

    public int elementsPerItem() {
        return Math.toIntExact(itemBytes / unit);
    }

    /** Returns the index of the origin of item {@code item}, in a row that starts at {@code offset}. */
    public long originOf(int offset, long item) {
        return offset + Math.multiplyExact(item, layout.extent() / unit);
    }

    /** Checks a buffer, and returns a view of it. */
    public Span span(SpanView view, String role, @Nullable Object buffer, long offset, long count) {
        Object array = check(role, buffer, offset, count);
        return view.wrap(array, count == 0 || itemBytes == 0 ? 0 : offset, count, layout);
    }

    /** Checks that a buffer holds {@code count} items from {@code offset}, and returns its array. */
    public Object check(String role, @Nullable Object buffer, long offset, long count) {
        if (count < 0) {
            throw new IllegalArgumentException(role + "count is " + count + ", but must be 0 or more");
        } else if (itemBytes == 0 || (count == 0 && buffer == null)) {
            return emptyArray;
        } else if (buffer instanceof mpjbuf.Buffer packed && arrayClass == byte[].class) {
            return check(role, packed.array(Math.toIntExact(offset + end(count))), offset, count);
        } else if (buffer == null || !(holdsObjects ? buffer instanceof Object[] : buffer.getClass() == arrayClass)) {
            throw new IllegalArgumentException(role + "buf is "
                    + (buffer == null ? "null" : "of class " + buffer.getClass().getSimpleName()) + ", but "
                    + (role.isEmpty() ? "data" : role) + "type " + this + " needs "
                    + emptyArray.getClass().getSimpleName());
        }
        int length = Array.getLength(buffer);

        if (count == 0 ? offset < 0 : (offset + start(count) < 0 || offset + end(count) > length)) {
            throw new IllegalArgumentException(role + "offset " + offset + " and " + role + "count " + count + " of "
                    + this + " need the indices " + (offset + start(count)) + " to " + (offset + end(count) - 1)
                    + ", but " + role + "buf has length " + length);
        }
        return buffer;
    }

    private long start(long count) {
        return (layout.trueLowerBound() + Math.min(0, Math.multiplyExact(count - 1, layout.extent()))) / unit;
    }

    private long end(long count) {
        return (layout.trueLowerBound()
                        + layout.trueExtent()
                        + Math.max(0, Math.multiplyExact(count - 1, layout.extent())))
                / unit;
    }

    /** Returns the index of each object of a row of items that has been checked, in the order in which they travel. */
    public int[] indices(long offset, int count) {
        int[] indices = new int[Math.multiplyExact(count, elementsPerItem())];
        if (indices.length > 0) {
            int[] all = new int[(int) (end(count) - start(count))];
            int first = (int) (offset + start(count));
            for (int i = 0; i < all.length; i++) {
                all[i] = first + i;
            }
            Span.of(all, -start(count), count, layout).copyTo(Span.of(indices));
        }
        return indices;
    }

    @Override
    public String toString() {
        return itemBytes == unit && layout.extent() == unit
                ? baseName
                : "(" + elementsPerItem() + " of " + baseName + ")";
    }
}
