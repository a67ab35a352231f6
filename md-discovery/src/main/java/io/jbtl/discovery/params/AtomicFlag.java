package io.jbtl.discovery.params;

/** What {@code btl_uct_<md>_atomic_flags} may allow to run natively, with Open MPI's bits. */
public enum AtomicFlag {
    ADD(0x1),
    AND(0x200),
    OR(0x400),
    XOR(0x800),
    SWAP(0x10000),
    COMPARE_AND_SWAP(0x10000000),
    /** Not an operation: the TL's atomics are atomic against the CPU's, so native and emulated ones may mix. */
    GLOBAL(0x20000000);

    private final long bit;

    AtomicFlag(long bit) {
        this.bit = bit;
    }

    long bit() {
        return bit;
    }
}
