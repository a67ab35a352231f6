package mpi;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says where the elements of one item lie in a buffer. Sizes and bounds are returned in elements of the base type, and
 * in bytes for a struct. Any thread may use it.
 */
public final class Datatype implements Freeable, Cloneable {
    final BaseType base;

    private final AttributeValues attributes = new AttributeValues();
    private final boolean predefined;
    private io.jbtl.mpi.@Nullable Datatype layout;
    private volatile String name;

    Datatype(BaseType base) {
        this(base.layout, base, "MPI_" + base);
    }

    Datatype(io.jbtl.mpi.@Nullable Datatype layout, BaseType base, String name) {
        this.layout = layout;
        this.base = base;
        this.name = name;
        predefined = !name.isEmpty();
    }

    io.jbtl.mpi.Datatype layout() {
        io.jbtl.mpi.Datatype known = layout;
        if (known == null) {
            throw new ClassedFault(MPI.ERR_TYPE, "the datatype is MPI.DATATYPE_NULL, or has been freed");
        }
        return known;
    }

    static io.jbtl.mpi.Datatype layoutOf(@Nullable Datatype type) {
        return Objects.requireNonNullElse(type, MPI.DATATYPE_NULL).layout();
    }

    private Datatype derived(io.jbtl.mpi.Datatype made) {
        SliceParents.noteType(made);
        return new Datatype(made, base, "");
    }

    private int inElements(long bytes) {
        return Math.toIntExact(bytes / base.elementBytes());
    }

    /** Returns the lower bound. */
    public int getLb() throws MPIException {
        try {
            return inElements(layout().lowerBound());
        } catch (RuntimeException e) {
            throw MPI.raise("getLb", e);
        }
    }

    /** Returns the distance from one item to the next. */
    public int getExtent() throws MPIException {
        try {
            return inElements(layout().extent());
        } catch (RuntimeException e) {
            throw MPI.raise("getExtent", e);
        }
    }

    /** Returns where the lowest element lies. */
    public int getTrueLb() throws MPIException {
        try {
            return inElements(layout().trueLowerBound());
        } catch (RuntimeException e) {
            throw MPI.raise("getTrueLb", e);
        }
    }

    /** Returns the distance that the elements cover. */
    public int getTrueExtent() throws MPIException {
        try {
            return inElements(layout().trueExtent());
        } catch (RuntimeException e) {
            throw MPI.raise("getTrueExtent", e);
        }
    }

    /** Returns the size of the data, without gaps. */
    public int getSize() throws MPIException {
        try {
            return inElements(layout().size());
        } catch (RuntimeException e) {
            throw MPI.raise("getSize", e);
        }
    }

    /** Checks that the type has not been freed. It is usable without this. */
    public void commit() throws MPIException {
        try {
            var _ = layout();
        } catch (RuntimeException e) {
            throw MPI.raise("commit", e);
        }
    }

    @Override
    public void free() throws MPIException {
        try {
            var _ = layout();
            if (predefined) {
                throw new ClassedFault(MPI.ERR_TYPE, name + " is predefined, and cannot be freed");
            }
            layout = null;
        } catch (RuntimeException e) {
            throw MPI.raise("free", e);
        }
    }

    /** Returns whether it is {@link MPI#DATATYPE_NULL}, or has been freed. */
    public boolean isNull() {
        return layout == null;
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public Datatype clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** Returns a copy, with the attributes. */
    public Datatype dup() throws MPIException {
        try {
            Datatype copy = derived(layout());
            attributes.copyTo(copy.attributes);
            return copy;
        } catch (RuntimeException e) {
            throw MPI.raise("dup", e);
        }
    }

    /** Returns a type of {@code count} items in a row. */
    public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
        try {
            io.jbtl.mpi.Datatype made = layoutOf(oldType).contiguous(Buffers.checkCount(count));
            return oldType.derived(made);
        } catch (RuntimeException e) {
            throw MPI.raise("createContiguous", e);
        }
    }

    /** Returns a type of equal blocks, whose starts are {@code stride} extents apart. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        try {
            io.jbtl.mpi.Datatype made = layoutOf(oldType).vector(Buffers.checkCount(count), blockLength, stride);
            return oldType.derived(made);
        } catch (RuntimeException e) {
            throw MPI.raise("createVector", e);
        }
    }

    /** Returns a type of equal blocks, whose starts are {@code stride} bytes apart. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        try {
            io.jbtl.mpi.Datatype made = layoutOf(oldType).hvector(Buffers.checkCount(count), blockLength, stride);
            return oldType.derived(made);
        } catch (RuntimeException e) {
            throw MPI.raise("createHVector", e);
        }
    }

    /** Returns a type of blocks at displacements in extents. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        try {
            io.jbtl.mpi.Datatype made =
                    layoutOf(oldType).indexed(Buffers.longs(blockLengths), Buffers.longs(displacements));
            return oldType.derived(made);
        } catch (RuntimeException e) {
            throw MPI.raise("createIndexed", e);
        }
    }

    /** Returns a type of blocks at displacements in bytes. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        try {
            io.jbtl.mpi.Datatype made =
                    layoutOf(oldType).hindexed(Buffers.longs(blockLengths), Buffers.longs(displacements));
            return oldType.derived(made);
        } catch (RuntimeException e) {
            throw MPI.raise("createHIndexed", e);
        }
    }

    /** Returns a type of the same elements, with other bounds in bytes. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
        try {
            io.jbtl.mpi.Datatype made = layoutOf(oldType).resized(lb, extent);
            return oldType.derived(made);
        } catch (RuntimeException e) {
            throw MPI.raise("createResized", e);
        }
    }

    /** Returns a type of blocks of different types, at displacements in bytes. */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
        try {
            var layouts = new io.jbtl.mpi.Datatype[types.length];
            Arrays.setAll(layouts, i -> layoutOf(types[i]));
            return MPI.BYTE.derived(
                    io.jbtl.mpi.Datatype.struct(Buffers.longs(blockLengths), Buffers.longs(displacements), layouts));
        } catch (RuntimeException e) {
            throw MPI.raise("createStruct", e);
        }
    }

    /** Sets the name, for people to read. */
    public void setName(String name) throws MPIException {
        try {
            this.name = name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1));
        } catch (RuntimeException e) {
            throw MPI.raise("setName", e);
        }
    }

    /** Returns the name, which is empty until it is set. */
    public String getName() throws MPIException {
        try {
            return name;
        } catch (RuntimeException e) {
            throw MPI.raise("getName", e);
        }
    }

    /** Returns a new key for attributes. */
    public static int createKeyval() throws MPIException {
        try {
            return AttributeValues.createKey();
        } catch (RuntimeException e) {
            throw MPI.raise("createKeyval", e);
        }
    }

    /** Gives a key up. */
    public static void freeKeyval(int keyval) throws MPIException {
        try {
            AttributeValues.freeKey(keyval);
        } catch (RuntimeException e) {
            throw MPI.raise("freeKeyval", e);
        }
    }

    /** Sets an attribute. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        try {
            attributes.set(keyval, value);
        } catch (RuntimeException e) {
            throw MPI.raise("setAttr", e);
        }
    }

    /** Returns an attribute, or null if it is not set. */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        try {
            return attributes.get(keyval);
        } catch (RuntimeException e) {
            throw MPI.raise("getAttr", e);
        }
    }

    /** Removes an attribute. */
    public void deleteAttr(int keyval) throws MPIException {
        try {
            attributes.delete(keyval);
        } catch (RuntimeException e) {
            throw MPI.raise("deleteAttr", e);
        }
    }
}
