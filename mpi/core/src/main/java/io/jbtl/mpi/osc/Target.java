package io.jbtl.mpi.osc;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.spi.PeerException;
import org.jspecify.annotations.Nullable;

/**
 * One member of a window, as an origin reaches it. An access names {@code count} items of a datatype, the first with its origin at byte
 * {@code at}. Callers have checked the epoch and, unless the window is dynamic, the bounds. They do not hold the progress lock.
 */
abstract sealed class Target permits MappedTarget, MessageTarget {
    /**
     * A shared lock waits behind exclusive ones, which is fair, but can deadlock ranks that hold several locks. So after a while it
     * joins the present holders. The while doubles each time, so that the holders do run out in the end.
     */
    private static final long LEAST_PATIENCE_NANOS = 20_000_000;

    private static final long MOST_PATIENCE_NANOS = 2_000_000_000;

    /** The bytes of the member's memory. */
    final long size;

    final int unit;
    final CommContext comm;
    final ProgressEngine engine;
    final Backoff backoff;
    private long patience = LEAST_PATIENCE_NANOS;

    Target(CommContext comm, long size, int unit) {
        this.comm = comm;
        this.size = size;
        this.unit = unit;
        engine = comm.engine;
        backoff = new Backoff(engine);
    }

    /** Starts to copy {@code data}, which may be shorter than the items. */
    abstract void put(TypedBuffer data, long at, long count, TypeMap type);

    /** Starts to copy the items to the start of {@code room}. */
    abstract void get(TypedBuffer room, long at, long count, TypeMap type);

    /** Null {@code operands} only read, and a null {@code result} only writes. It returns once both are the caller's again. */
    abstract void accumulate(
            @Nullable TypedBuffer operands, @Nullable TypedBuffer result, long at, long count, TypeMap type, Op op);

    /** All three have the same few bytes. */
    abstract void compareAndSwap(TypedBuffer value, TypedBuffer expected, TypedBuffer result, long at);

    /** Waits until the buffers of all accesses so far are free and, if {@code remotely}, until those have taken effect. */
    abstract void flush(boolean remotely);

    /** Enters the member's {@link LockQueue}. */
    abstract void requestLock(boolean exclusive);

    abstract boolean hasLock();

    /** Does {@link LockQueue#insist}. */
    abstract void insistOnLock();

    /** Completes the accesses, and gives the lock up. */
    abstract void unlock();

    final void lock(boolean exclusive) {
        requestLock(exclusive);
        long since = hasLock() ? 0 : System.nanoTime();
        boolean insisted = false;
        while (!hasLock()) {
            pause();
            if (!exclusive && System.nanoTime() - since > patience) {
                insistOnLock();
                insisted = true;
                since = System.nanoTime();
            }
        }
        patience = insisted ? Math.min(2 * patience, MOST_PATIENCE_NANOS) : LEAST_PATIENCE_NANOS;
    }

    /** Waits a moment for a lock. A member that has failed may be its holder, so that ends the wait. */
    void pause() {
        engine.enter();
        try {
            backoff.progressOnce();
            PeerException failure = engine.failureAmong(comm.ranks);
            if (failure != null) {
                throw failure;
            }
        } finally {
            engine.lock.exit();
        }
    }
}
