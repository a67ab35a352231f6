package io.jbtl.mpi;

import io.jbtl.spi.BtlException;

/** A rank of {@link Mpi#run} has thrown, and its cause is what that threw. Any thread may use it. */
public final class RankFailedException extends BtlException {
    private static final long serialVersionUID = 1;

    private final int rank;

    /** Makes the exception. */
    public RankFailedException(int rank, Throwable cause) {
        super("rank " + rank + " failed: " + cause, cause);
        this.rank = rank;
    }

    /** Returns the rank that failed first. */
    public int rank() {
        return rank;
    }
}
