package io.jbtl.mpi;

/** Which threads may use an {@link Mpi}, with its teams and requests. Any thread may use it; it holds no buffer. */
public enum Threading {
    /** One thread at a time. No call takes a lock. */
    SINGLE,

    /** Any number of threads, virtual ones too. One thread that waits makes progress for all, and the others park. */
    MULTIPLE
}
