package mpi;

/** A count that may exceed an int. One thread at a time may use it. */
@SuppressWarnings({"rawtypes", "ComparableType"}) // The API has the raw type.
public final class Count implements Comparable {
    private long count;

    /** Holds {@code count}. */
    public Count(long count) {
        this.count = count;
    }

    /** Returns the count. */
    public long getCount() {
        return count;
    }

    /** Changes the count. */
    public void setCount(long count) {
        this.count = count;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Count that && count == that.count;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(count);
    }

    @Override
    public int compareTo(Object other) {
        return other instanceof Count that ? Long.compare(count, that.count) : -1;
    }
}
