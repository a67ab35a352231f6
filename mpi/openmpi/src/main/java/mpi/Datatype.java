package mpi;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Says where the elements of one item lie in a buffer. Sizes and bounds are returned in elements of the base type, and
 * in bytes for a struct. One that an int cannot hold is {@link MPI#UNDEFINED}. Any thread may use it.
 */
public final class Datatype implements Freeable, Cloneable {
    final BaseType base;

    /** Whether some element may lie before the start of its buffer. */
    final boolean reachesBack;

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
        reachesBack = layout != null && (layout.trueLowerBound() < 0 || layout.extent() < 0);
        predefined = !name.isEmpty();
    }

    io.jbtl.mpi.Datatype layout() {
        return layoutOf(this);
    }

    static io.jbtl.mpi.Datatype layoutOf(@Nullable Datatype type) {
        io.jbtl.mpi.Datatype known = type == null ? null : type.layout;
        if (known == null) {
            throw new ErrorClassException(MPI.ERR_TYPE, "the datatype is MPI.DATATYPE_NULL, or has been freed");
        }
        return known;
    }

    private static Datatype derived(Datatype from, io.jbtl.mpi.Datatype made) {
        return new Datatype(made, from.base, "");
    }

    private int inElements(long bytes) {
        long elements = bytes / base.elementBytes();
        return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
    }

    /** Returns the lower bound. */
    public int getLb() throws MPIException {
        return Errors.OF_WORLD.call("getLb", () -> inElements(layout().lowerBound()));
    }

    /** Returns the distance from one item to the next. */
    public int getExtent() throws MPIException {
        return Errors.OF_WORLD.call("getExtent", () -> inElements(layout().extent()));
    }

    /** Returns where the lowest element lies. */
    public int getTrueLb() throws MPIException {
        return Errors.OF_WORLD.call("getTrueLb", () -> inElements(layout().trueLowerBound()));
    }

    /** Returns the distance that the elements cover. */
    public int getTrueExtent() throws MPIException {
        return Errors.OF_WORLD.call("getTrueExtent", () -> inElements(layout().trueExtent()));
    }

    /** Returns the size of the data, without gaps. */
    public int getSize() throws MPIException {
        return Errors.OF_WORLD.call("getSize", () -> inElements(layout().size()));
    }

    /** Checks that the type has not been freed. It is usable without this. */
    public void commit() throws MPIException {
        var _ = Errors.OF_WORLD.call("commit", () -> layout());
    }

    @Override
    public void free() throws MPIException {
        Errors.OF_WORLD.run("free", () -> {
            var _ = layout();
            if (predefined) {
                throw new ErrorClassException(MPI.ERR_TYPE, name + " is predefined, and cannot be freed");
            }
            layout = null;
        });
    }

    /** Returns whether it is {@link MPI#DATATYPE_NULL}, or has been freed. */
    public boolean isNull() {
        return layout == null;
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public Datatype clone() {
        return Errors.unchecked(this::dup);
    }

    /** Returns a copy, with the attributes. */
    public Datatype dup() throws MPIException {
        return Errors.OF_WORLD.call("dup", () -> {
            Datatype copy = derived(this, layout());
            attributes.copyTo(copy.attributes);
            return copy;
        });
    }

    /** Returns a type of {@code count} items in a row. */
    public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
        return Errors.OF_WORLD.call(
                "createContiguous", () -> derived(oldType, layoutOf(oldType).contiguous(Buffers.checkCount(count))));
    }

    /** Returns a type of equal blocks, whose starts are {@code stride} extents apart. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return Errors.OF_WORLD.call(
                "createVector",
                () -> derived(oldType, layoutOf(oldType).vector(Buffers.checkCount(count), blockLength, stride)));
    }

    /** Returns a type of equal blocks, whose starts are {@code stride} bytes apart. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return Errors.OF_WORLD.call(
                "createHVector",
                () -> derived(oldType, layoutOf(oldType).hvector(Buffers.checkCount(count), blockLength, stride)));
    }

    /** Returns a type of blocks at displacements in extents. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        return Errors.OF_WORLD.call(
                "createIndexed",
                () -> derived(
                        oldType, layoutOf(oldType).indexed(Buffers.longs(blockLengths), Buffers.longs(displacements))));
    }

    /** Returns a type of blocks at displacements in bytes. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        return Errors.OF_WORLD.call(
                "createHIndexed",
                () -> derived(
                        oldType,
                        layoutOf(oldType).hindexed(Buffers.longs(blockLengths), Buffers.longs(displacements))));
    }

    /** Returns a type of the same elements, with other bounds in bytes. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
        return Errors.OF_WORLD.call(
                "createResized", () -> derived(oldType, layoutOf(oldType).resized(lb, extent)));
    }

    /** Returns a type of blocks of different types, at displacements in bytes. */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
        return Errors.OF_WORLD.call("createStruct", () -> {
            var layouts = new io.jbtl.mpi.Datatype[types.length];
            Arrays.setAll(layouts, i -> layoutOf(types[i]));
            return new Datatype(
                    io.jbtl.mpi.Datatype.struct(Buffers.longs(blockLengths), Buffers.longs(displacements), layouts),
                    BaseType.BYTE,
                    "");
        });
    }

    /** Sets the name, for people to read. */
    public void setName(String name) throws MPIException {
        Errors.OF_WORLD.run(
                "setName", () -> this.name = name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1)));
    }

    /** Returns the name, which is empty until it is set. */
    public String getName() throws MPIException {
        return name;
    }

    /** Returns a new key for attributes. */
    public static int createKeyval() throws MPIException {
        return Errors.OF_WORLD.call("createKeyval", () -> AttributeValues.createKey());
    }

    /** Gives a key up. */
    public static void freeKeyval(int keyval) throws MPIException {
        Errors.OF_WORLD.run("freeKeyval", () -> AttributeValues.freeKey(keyval));
    }

    /** Sets an attribute. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        Errors.OF_WORLD.run("setAttr", () -> attributes.set(keyval, value));
    }

    /** Returns an attribute, or null if it is not set. */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        return Errors.OF_WORLD.call("getAttr", () -> attributes.get(keyval));
    }

    /** Removes an attribute. */
    public void deleteAttr(int keyval) throws MPIException {
        Errors.OF_WORLD.run("deleteAttr", () -> attributes.delete(keyval));
    }
}
