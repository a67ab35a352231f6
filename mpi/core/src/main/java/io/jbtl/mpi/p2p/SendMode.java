package io.jbtl.mpi.p2p;

/** MPI's modes of sending. A ready send is a standard one. */
enum SendMode {
    STANDARD,
    SYNCHRONOUS,
    BUFFERED
}
