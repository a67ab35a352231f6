package mpi;

/** The layout of {@link MPI#SHORT_INT}. Any thread may use it. */
public final class ShortInt extends Struct {
    private final int value;
    private final int index;

    ShortInt() {
        value = addShort();
        setOffset(Integer.BYTES);
        index = addInt();
    }

    @Override
    protected Data newData() {
        return new Data();
    }

    /** A view of one item in the caller's buffer, for one thread at a time. */
    public final class Data extends Struct.Data {
        /** Makes a view of nothing. Use {@link Struct#getData}. */
        public Data() {}

        /** Returns the value. */
        public short getValue() {
            return getShort(value);
        }

        /** Returns the index. */
        public int getIndex() {
            return getInt(index);
        }

        /** Sets the value. */
        public void putValue(short v) {
            putShort(value, v);
        }

        /** Sets the index. */
        public void putIndex(int v) {
            putInt(index, v);
        }
    }
}
