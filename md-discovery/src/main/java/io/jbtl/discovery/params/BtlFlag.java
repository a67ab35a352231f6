package io.jbtl.discovery.params;

/** What {@code btl_uct_<md>_flags} may allow, with Open MPI's bits. */
public enum BtlFlag {
    /** Carries messages. */
    SEND(0x1),
    /** Native put, which is direct access where the MD maps. */
    PUT(0x2),
    /** Native get. */
    GET(0x4),
    /** Native atomics. */
    ATOMICS(0x8000),
    /** Without it, atomics that return the old value are emulated where {@link #ATOMIC_AM} allows. */
    FETCHING_ATOMICS(0x10000),
    /** Put emulated over messages. */
    PUT_AM(0x100000),
    /** Get emulated over messages. */
    GET_AM(0x200000),
    /** Atomics emulated over messages. */
    ATOMIC_AM(0x400000),

    // Open MPI's, which switch nothing here. They are read, so that its files work, and are never in a plan.
    RDMA_FLUSH(0x80000),
    RDMA_REMOTE_COMPLETION(0x800000),
    INPLACE(0x8),
    NEED_ACK(0x10),
    NEED_CSUM(0x20),
    HETERO_RDMA(0x100),
    SIGNALED(0x4000);

    private final long bit;

    BtlFlag(long bit) {
        this.bit = bit;
    }

    long bit() {
        return bit;
    }
}
