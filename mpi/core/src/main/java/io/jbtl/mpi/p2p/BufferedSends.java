package io.jbtl.mpi.p2p;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.p2p.protocol.EagerChannel;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.BtlException;
import org.jspecify.annotations.Nullable;

/**
 * The sends that go on from a copy after their call has returned: those of buffered mode and, in a lenient engine, the
 * standard ones that a receiver keeps waiting. Callers hold the progress lock.
 */
public final class BufferedSends {
    /** What a lenient send costs beyond its bytes, so that empty ones are bounded too. */
    private static final int OVERHEAD = 256;

    /** How long a lenient send waits for a peer that takes nothing, before it makes its copy. */
    private static final long PATIENCE_NANOS = 500_000;

    /** The most bytes of a standard send that must not wait for its receive, or -1. */
    public final long lenientLimit;

    private final ProgressEngine engine;
    private final long lenientCapacity;
    private long lenientBytes;
    private long attachedCapacity = -1;
    private long attachedBytes;
    private @Nullable BtlException firstFailure;

    public BufferedSends(ProgressEngine engine, long lenientLimit, long lenientCapacity) {
        this.engine = engine;
        this.lenientLimit = lenientLimit;
        this.lenientCapacity = lenientCapacity;
    }

    public void attach(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("a buffer cannot have " + bytes + " bytes");
        } else if (attachedCapacity >= 0) {
            throw new IllegalStateException("a buffer is attached already: detach it first");
        }
        attachedCapacity = bytes;
    }

    public long detach() {
        engine.lock.await(() -> attachedBytes == 0);
        long bytes = Math.max(attachedCapacity, 0);
        attachedCapacity = -1;
        throwIfAnyFailed();
        return bytes;
    }

    /** Reports, once, a send that failed after its call had returned. */
    public void throwIfAnyFailed() {
        BtlException failure = firstFailure;
        if (failure != null) {
            firstFailure = null;
            throw new BtlException("a buffered send was not delivered: " + failure.getMessage(), failure);
        }
    }

    /** Does a send in buffered mode. A message that can leave at once needs no room. */
    void sendBuffered(CommContext comm, TypedBuffer data, int destination, int tag) {
        if (comm.trySend(destination, tag, data, 0, data.bytes())) {
            return;
        }
        long cost = Math.max(data.bytes(), 1);
        if (cost > attachedCapacity - attachedBytes) {
            engine.progress(false);
        }
        if (cost > attachedCapacity - attachedBytes) {
            throw new BtlException("a buffered send of " + data.bytes() + " bytes does not fit: "
                    + (attachedCapacity < 0
                            ? "no buffer is attached"
                            : attachedBytes + " of the " + attachedCapacity + " attached bytes are in use")
                    + ". Attach a larger buffer");
        }
        TypedBuffer copy = data.packedCopy();
        SendRequest send = new SendRequest(engine);
        comm.start(send, destination, tag, copy, 0, data.bytes(), false);
        if (send.isDone()) {
            send.join();
        } else {
            attachedBytes += cost;
            adopt(send, () -> attachedBytes -= cost);
        }
    }

    /**
     * Takes over a pending standard send, unless it ends first or there is no room for it. Returns whether it did, and
     * so whether the caller's buffer is free while the send goes on.
     */
    boolean takeOver(SendRequest send) {
        awaitWhileMoving(send);
        long cost = send.unsentBytes() + OVERHEAD;
        if (send.isDone() || cost > lenientCapacity - lenientBytes) {
            return false;
        }
        try {
            send.continueFromCopy();
        } catch (OutOfMemoryError | IllegalStateException noCopy) {
            return false; // The send then waits, as one past the capacity does, or reports its unreadable span.
        }
        lenientBytes += cost;
        adopt(send, () -> lenientBytes -= cost);
        return true;
    }

    /** A peer that keeps taking messages is worth waiting for. One that has stalled is not, until it moves again. */
    private void awaitWhileMoving(SendRequest send) {
        EagerChannel channel = send.channel();
        try {
            if (channel.stalledAt == channel.moves) {
                engine.progress(false);
            }
            if (channel.stalledAt != channel.moves) {
                engine.lock.await(send.endOrStall(PATIENCE_NANOS));
            }
        } catch (RuntimeException | Error fault) {
            engine.deferThrow(fault); // It is not about this send, which still uses the caller's buffer.
        }
        if (!send.isDone()) {
            channel.stalledAt = channel.moves;
        }
    }

    private void adopt(SendRequest send, Runnable returnRoom) {
        engine.counters.add(Counter.BUFFERED_SENDS, 1);
        engine.background.retain();
        send.listen(() -> {
            returnRoom.run();
            engine.background.release();
            if (firstFailure == null) {
                firstFailure = send.error();
            }
        });
    }
}
