package io.jbtl.mpi.datatype;

import io.jbtl.spi.Fragment;

/** Where a receive puts a message. The pieces come in order. */
public interface DataSink {
    /** Takes {@code length} bytes at {@code at} in a fragment as those at {@code offset}. */
    void take(long offset, Fragment from, int at, int length);

    /** Takes {@code length} bytes at {@code at} in other memory as those at {@code offset}. */
    void take(long offset, TypedBuffer from, long at, long length);
}
