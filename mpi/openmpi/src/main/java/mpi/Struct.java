package mpi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Describes a record in a byte buffer. A subclass adds its fields, each of which follows the one before with no padding,
 * and keeps their offsets for its {@link Data}. Once the fields are added, any thread may use it.
 */
public abstract class Struct {
    private record Field(Datatype type, int offset, int length) {}

    private final List<Field> fields = new ArrayList<>();
    private int end;
    private volatile @Nullable Datatype type;

    /** Starts with no fields. */
    public Struct() {}

    /** Returns the bytes from one record to the next. No field can be added after this. */
    public final int getExtent() throws MPIException {
        return getType().getExtent();
    }

    /** Returns the datatype of one record. No field can be added after this. */
    public final Datatype getType() throws MPIException {
        Datatype made = type;
        if (made == null) {
            made = Datatype.createStruct(
                    fields.stream().mapToInt(Field::length).toArray(),
                    fields.stream().mapToInt(Field::offset).toArray(),
                    fields.stream().map(Field::type).toArray(Datatype[]::new));
            type = made;
        }
        return made;
    }

    /** Returns a new instance of the subclass's view. */
    protected abstract Data newData();

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private <T extends Data> T view(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.buffer = buffer;
        data.offset = offset;
        return (T) data;
    }

    /** Views the first record. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
        return getData(buffer, 0);
    }

    /** Views the record at {@code index}. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
        return view(buffer, index * getExtent());
    }

    /** Views the first record. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public final <T extends Data> T getData(byte[] buffer) throws MPIException {
        return getData(buffer, 0);
    }

    /** Views the record at {@code index}. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public final <T extends Data> T getData(byte[] buffer, int index) throws MPIException {
        return view(Buffers.slice(ByteBuffer.wrap(buffer), 0), index * getExtent());
    }

    /** Puts the next field at {@code offset}, which is not before the end of the last. */
    public final Struct setOffset(int offset) {
        if (type != null) {
            throw new IllegalStateException("this struct has been used, so its fields are fixed");
        } else if (offset < end) {
            throw new IllegalArgumentException(
                    "offset " + offset + " is within the fields so far, which end at " + end);
        }
        end = offset;
        return this;
    }

    private int add(Datatype of, int length) {
        int offset = end;
        var _ = setOffset(Math.toIntExact(offset + of.layout().extent() * length));
        fields.add(new Field(of, offset, length));
        return offset;
    }

    /** Adds a field, and returns its offset. */
    public final int addByte() {
        return addByte(1);
    }

    /** Adds an array, and returns its offset. */
    public final int addByte(int length) {
        return add(new Datatype(BaseType.BYTE), length);
    }

    /** Adds a field, and returns its offset. */
    public final int addChar() {
        return addChar(1);
    }

    /** Adds an array, and returns its offset. */
    public final int addChar(int length) {
        return add(new Datatype(BaseType.CHAR), length);
    }

    /** Adds a field, and returns its offset. */
    public final int addShort() {
        return addShort(1);
    }

    /** Adds an array, and returns its offset. */
    public final int addShort(int length) {
        return add(new Datatype(BaseType.SHORT), length);
    }

    /** Adds a field, and returns its offset. */
    public final int addInt() {
        return addInt(1);
    }

    /** Adds an array, and returns its offset. */
    public final int addInt(int length) {
        return add(new Datatype(BaseType.INT), length);
    }

    /** Adds a field, and returns its offset. */
    public final int addLong() {
        return addLong(1);
    }

    /** Adds an array, and returns its offset. */
    public final int addLong(int length) {
        return add(new Datatype(BaseType.LONG), length);
    }

    /** Adds a field, and returns its offset. */
    public final int addFloat() {
        return addFloat(1);
    }

    /** Adds an array, and returns its offset. */
    public final int addFloat(int length) {
        return add(new Datatype(BaseType.FLOAT), length);
    }

    /** Adds a field, and returns its offset. */
    public final int addDouble() {
        return addDouble(1);
    }

    /** Adds an array, and returns its offset. */
    public final int addDouble(int length) {
        return add(new Datatype(BaseType.DOUBLE), length);
    }

    /** Adds a field, and returns its offset. */
    public final int addStruct(Struct of) throws MPIException {
        return addStruct(of, 1);
    }

    /** Adds an array, and returns its offset. */
    public final int addStruct(Struct of, int length) throws MPIException {
        return add(of.getType(), length);
    }

    /** Adds a field, and returns its offset. */
    public final int addData(Datatype of) throws MPIException {
        return addData(of, 1);
    }

    /** Adds an array, and returns its offset. */
    public final int addData(Datatype of, int length) throws MPIException {
        return add(of, length);
    }

    /** A view of one record in the caller's buffer, for one thread at a time. A field is named by its offset. */
    @SuppressWarnings("ClassCanBeStatic") // Compiled subclasses pass the outer instance.
    public abstract class Data {
        private ByteBuffer buffer = ByteBuffer.allocate(0);
        private int offset;

        /** Makes a view of nothing. Use {@link Struct#getData}. */
        public Data() {}

        /** Returns a buffer that starts at this record. */
        public final ByteBuffer getBuffer() {
            return offset == 0 ? buffer : Buffers.slice(buffer, offset);
        }

        /** Reads a field. */
        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        /** Reads an element of an array. */
        protected final byte getByte(int field, int index) {
            return buffer.get(offset + field + index);
        }

        /** Writes a field. */
        protected final void putByte(int field, byte v) {
            putByte(field, 0, v);
        }

        /** Writes an element of an array. */
        protected final void putByte(int field, int index, byte v) {
            buffer.put(offset + field + index, v);
        }

        /** Reads a field. */
        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        /** Reads an element of an array. */
        protected final char getChar(int field, int index) {
            return buffer.getChar(offset + field + index * 2);
        }

        /** Writes a field. */
        protected final void putChar(int field, char v) {
            putChar(field, 0, v);
        }

        /** Writes an element of an array. */
        protected final void putChar(int field, int index, char v) {
            buffer.putChar(offset + field + index * 2, v);
        }

        /** Reads a field. */
        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        /** Reads an element of an array. */
        protected final short getShort(int field, int index) {
            return buffer.getShort(offset + field + index * 2);
        }

        /** Writes a field. */
        protected final void putShort(int field, short v) {
            putShort(field, 0, v);
        }

        /** Writes an element of an array. */
        protected final void putShort(int field, int index, short v) {
            buffer.putShort(offset + field + index * 2, v);
        }

        /** Reads a field. */
        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        /** Reads an element of an array. */
        protected final int getInt(int field, int index) {
            return buffer.getInt(offset + field + index * 4);
        }

        /** Writes a field. */
        protected final void putInt(int field, int v) {
            putInt(field, 0, v);
        }

        /** Writes an element of an array. */
        protected final void putInt(int field, int index, int v) {
            buffer.putInt(offset + field + index * 4, v);
        }

        /** Reads a field. */
        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        /** Reads an element of an array. */
        protected final long getLong(int field, int index) {
            return buffer.getLong(offset + field + index * 8);
        }

        /** Writes a field. */
        protected final void putLong(int field, long v) {
            putLong(field, 0, v);
        }

        /** Writes an element of an array. */
        protected final void putLong(int field, int index, long v) {
            buffer.putLong(offset + field + index * 8, v);
        }

        /** Reads a field. */
        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        /** Reads an element of an array. */
        protected final float getFloat(int field, int index) {
            return buffer.getFloat(offset + field + index * 4);
        }

        /** Writes a field. */
        protected final void putFloat(int field, float v) {
            putFloat(field, 0, v);
        }

        /** Writes an element of an array. */
        protected final void putFloat(int field, int index, float v) {
            buffer.putFloat(offset + field + index * 4, v);
        }

        /** Reads a field. */
        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        /** Reads an element of an array. */
        protected final double getDouble(int field, int index) {
            return buffer.getDouble(offset + field + index * 8);
        }

        /** Writes a field. */
        protected final void putDouble(int field, double v) {
            putDouble(field, 0, v);
        }

        /** Writes an element of an array. */
        protected final void putDouble(int field, int index, double v) {
            buffer.putDouble(offset + field + index * 8, v);
        }

        /** Views a field that is a record. */
        @SuppressWarnings("TypeParameterUnusedInFormals")
        protected final <S extends Struct, D extends Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        /** Views a record in an array. */
        @SuppressWarnings("TypeParameterUnusedInFormals")
        protected final <S extends Struct, D extends Data> D getData(S struct, int field, int index) {
            Struct nested = struct;
            Datatype made = Objects.requireNonNull(nested.type, "the struct was not added with addStruct");
            return nested.view(
                    buffer, offset + field + index * (int) made.layout().extent());
        }

        /** Returns a buffer that starts at a field. */
        protected final ByteBuffer getBuffer(Datatype of, int field) {
            return Buffers.slice(buffer, offset + field);
        }

        /** Returns a buffer that starts at an item in an array. */
        protected final ByteBuffer getBuffer(Datatype of, int field, int index) throws MPIException {
            return getBuffer(of, Math.toIntExact(field + index * of.layout().extent()));
        }
    }
}
