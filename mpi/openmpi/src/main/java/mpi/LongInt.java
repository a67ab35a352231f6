package mpi;

/** The layout of {@link MPI#LONG_INT}. Any thread may use it. */
public final class LongInt extends Struct {
    private final int value;
    private final int index;

    LongInt() {
        value = addLong();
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
        public long getValue() {
            return getLong(value);
        }

        /** Returns the index. */
        public int getIndex() {
            return getInt(index);
        }

        /** Sets the value. */
        public void putValue(long v) {
            putLong(value, v);
        }

        /** Sets the index. */
        public void putIndex(int v) {
            putInt(index, v);
        }
    }
}
