package io.jbtl.bench.harness;

/** One rank's open library, at the level under test. One thread calls it. */
public interface BenchSession extends AutoCloseable {
    int rank();

    int size();

    /** Returns the greatest of all ranks' values. It is a barrier, and makes progress while it waits. */
    long max(long value);

    @Override
    void close();
}
