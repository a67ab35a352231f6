package io.jbtl.spi;

import io.jbtl.params.Params;
import io.jbtl.spi.endpoint.EndpointEngine;
import io.jbtl.spi.endpoint.ModuleSelector;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.progress.ContextGuard;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.region.RegionTable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One of a rank's independent sets of queues and handlers. What context {@code i} sends arrives at the peer's context
 * {@code i} modulo the peer's count. Contexts share no lock.
 *
 * <p>One thread at a time may be in a context and its endpoints; a second gets an {@link IllegalStateException}. The
 * thread may change between calls. Any thread may call {@link #wakeUp}, {@link #index}, {@link #allocate},
 * {@link #register}, {@link #tryHold} and {@link #letGo}.
 */
public final class Context {
    /** The highest tag. The proxy uses 200 to 219 and the MPI core 220 to 255, in the contexts that they take. */
    public static final int MAX_TAG = 255;

    final ContextEngine engine;
    final @Nullable ReceiveHandler[] handlers = new ReceiveHandler[MAX_TAG + 1];

    volatile @Nullable Object shared;

    private final ContextGuard guard;

    Context(int index, Job job, ModuleSelector modules, RegionTable regions, Params params) {
        engine = new ContextEngine(index, job, modules, regions, params, this::discardClaim);
        guard = engine.guard;
        engine.openWorkers(new ContextInbox(this));
    }

    /** Returns this context's number. */
    public int index() {
        return engine.index;
    }

    /**
     * Sets the handler of a tag, from 0 to {@link #MAX_TAG}. Set it before the first progress: a message whose tag has
     * no handler is dropped, and progress throws.
     *
     * @throws IllegalStateException if the tag has a handler already
     */
    public void onReceive(int tag, ReceiveHandler handler) {
        Objects.requireNonNull(handler, "handler");
        Lease lease = guard.enter();
        try {
            if (handlers[checkTag(tag)] != null) {
                throw new IllegalStateException("tag " + tag + " has a handler in " + this + ": remove that one first");
            }
            handlers[tag] = handler;
        } finally {
            lease.exit();
        }
    }

    /**
     * Shows an object to the peers that are threads of this JVM; null withdraws it. They get the object itself from {@link
     * Endpoint#sharedByPeer}, so a library can keep a table in it through which its ranks copy from array to array. A message that is
     * sent after a write to the object arrives after that write.
     *
     * @throws IllegalStateException if the context shares an object already
     */
    public void share(@Nullable Object object) {
        Lease lease = guard.enter();
        try {
            if (object != null && shared != null) {
                throw new IllegalStateException(this + " shares an object already: withdraw that one first");
            }
            shared = object;
        } finally {
            lease.exit();
        }
    }

    /** Removes the handler of a tag, if it has one. */
    public void removeHandler(int tag) {
        Lease lease = guard.enter();
        try {
            handlers[checkTag(tag)] = null;
        } finally {
            lease.exit();
        }
    }

    /**
     * Sets what is told, once and in progress, of each rank that fails. Until one is set, progress throws the
     * exception. A rank is watched from the time that either side asks for an endpoint to the other.
     *
     * @throws IllegalStateException if one is set already, by the proxy or the MPI core for example
     */
    public void onPeerFailure(Consumer<PeerException> handler) {
        Objects.requireNonNull(handler, "handler");
        Lease lease = guard.enter();
        try {
            if (engine.completions.hasFailureHandler()) {
                throw new IllegalStateException(this + " has a handler of peer failures, and takes only one");
            }
            engine.completions.onPeerFailure(handler);
        } finally {
            lease.exit();
        }
    }

    /** Removes what {@link #onPeerFailure} has set, if anything. */
    public void removeFailureHandler() {
        Lease lease = guard.enter();
        try {
            engine.completions.onPeerFailure(null);
        } finally {
            lease.exit();
        }
    }

    /**
     * Treats a rank as failed from now on, in this context, because a deadline of the caller's own has passed. Nothing
     * more from it is delivered, and if it lives, it finds that this rank has failed.
     */
    public void declareFailed(int rank, String reason) {
        Lease lease = guard.enter();
        try {
            engine.peers.fail(checkRank(rank), reason);
        } finally {
            lease.exit();
        }
    }

    /**
     * Returns the endpoint to a rank, through the best module that reaches it. The first call starts to connect it.
     *
     * @throws BtlException if no module reaches the rank, with each module's reason
     */
    public Endpoint endpoint(int rank) {
        return endpoint(rank, Endpoint.NO_LEVEL);
    }

    /**
     * Returns the endpoint to a rank at a priority level, from 0, the highest, to {@link Endpoint#LOWEST_LEVEL}. Each
     * level has its own queue, so messages at different levels may overtake each other.
     */
    public Endpoint endpoint(int rank, int level) {
        if (level < Endpoint.NO_LEVEL || level > Endpoint.LOWEST_LEVEL) {
            throw new IllegalArgumentException(
                    "level " + level + " is neither NO_LEVEL nor within 0 to " + Endpoint.LOWEST_LEVEL);
        }
        Lease lease = guard.enter();
        try {
            return Endpoint.of(engine.peers.mapped(checkRank(rank), level));
        } finally {
            lease.exit();
        }
    }

    /**
     * Allocates a region of zeros, from memory that peers can map where there is such. It serves every context of this
     * rank; this one makes progress while it closes.
     *
     * @throws BtlException if the memory cannot be had
     */
    public Region allocate(long size) {
        return new Region(engine.oneSided.regions.allocate(engine, size));
    }

    /**
     * Makes a region of native memory that is aligned to 8 bytes. The caller hands over the segment's arena, which is
     * not a confined one, and must never close it: the last region in it does. Peers cannot map such a region.
     *
     * @throws BtlException if a transport cannot register the memory; the arena is then still the caller's
     */
    public Region register(MemorySegment segment, Arena arena) {
        return new Region(engine.oneSided.regions.register(engine, segment, arena));
    }

    /** Does {@link Endpoint#tryFlush} on every endpoint. The completion fires once, with the first error if any. */
    public Outcome tryFlush(Completion completion) {
        Objects.requireNonNull(completion, "completion");
        Lease lease = guard.enter();
        try {
            engine.checkNotClosing();
            if (!engine.completions.hasRoom()) {
                return Outcome.RETRY;
            }
            engine.oneSided.flush(completion);
            return Outcome.ACCEPTED;
        } finally {
            lease.exit();
        }
    }

    /**
     * Sends what is held, and runs the handlers and completions that are due. It never blocks.
     *
     * @return a count of the work done, 0 for none
     * @throws BtlException if a handler or completion threw, a tag had no handler, or a peer failed and nothing is set
     *     to be told. The context stays usable
     */
    public int progress() {
        Lease lease = engine.refuseIfNested(guard.enter());
        try {
            return engine.work();
        } finally {
            lease.exit();
        }
    }

    /**
     * One round of a wait: makes {@link #progress} and, if there was nothing to do, spins, yields or sleeps, depending
     * on how long that has been so. A message or {@link #wakeUp} ends a sleep, and none lasts more than 10 ms, so the
     * caller's loop can watch a deadline or a word of memory.
     */
    public int progressOrIdle() {
        Lease lease = engine.refuseIfNested(guard.enter());
        try {
            return engine.workOrIdle();
        } finally {
            lease.exit();
        }
    }

    /**
     * Says that a wait has ended through something that the layer cannot see, such as a word of shared memory. The next {@link
     * #progressOrIdle} then spins again, where it would have gone on towards sleeping. The thread that waited calls it, while no other is in the context.
     */
    public void endWait() {
        engine.idle.reset();
    }

    /**
     * Keeps the calling thread in the context until its {@link #endHold}, so that a library which owns the context needs no lock of its
     * own: the thread's calls in between find it inside already, and no other thread gets in. While only one thread uses the context,
     * neither call takes an atomic instruction. Any thread may call it.
     *
     * @return false if another thread is in the context
     * @throws IllegalStateException if this thread is in the context, or the layer has closed
     */
    public boolean tryHold() {
        return guard.tryHold();
    }

    /** Ends the calling thread's {@link #tryHold}. Without one it does nothing. */
    public void endHold() {
        guard.release();
    }

    /** Ends the current sleep of {@link #progressOrIdle}, or else the next. Any thread may call it, at any time. */
    public void wakeUp() {
        engine.idle.wakeUp();
    }

    /**
     * Says that another thread is likely to make the next call. It is never required: it makes that call cheaper, and
     * keeps calls cheap for threads that take turns. Any thread may call it; in a handler it does nothing.
     */
    public void letGo() {
        guard.letGo();
    }

    private void discardClaim() {
        for (EndpointEngine endpoint : engine.peers.all()) {
            Endpoint.of(endpoint).discardClaim();
        }
    }

    static int checkTag(int tag) {
        if (tag < 0 || tag > MAX_TAG) {
            throw new IllegalArgumentException("tag " + tag + " is outside 0 to " + MAX_TAG);
        }
        return tag;
    }

    private int checkRank(int rank) {
        if (rank < 0 || rank >= engine.job.size()) {
            throw new IllegalArgumentException(
                    "rank " + rank + " is outside this job's 0 to " + (engine.job.size() - 1));
        }
        return rank;
    }

    @Override
    public String toString() {
        return engine.toString();
    }
}
