package io.jbtl.spi;

import io.jbtl.spi.ContextGuard.Lease;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One of a rank's independent sets of queues and handlers. What context {@code i} sends arrives at the peer's context
 * {@code i} modulo the peer's count. Contexts share no lock.
 *
 * <p>One thread at a time may be in a context and its endpoints; a second gets an {@link IllegalStateException}. The
 * thread may change between calls. Any thread may call {@link #wakeUp}, {@link #index}, {@link #allocate} and
 * {@link #register}. It holds no buffer of the caller's.
 */
public final class Context {
    /** The highest tag. The proxy uses 200 to 219 and the MPI core 220 to 255, in the contexts that they take. */
    public static final int MAX_TAG = 255;

    final ContextGuard guard;
    final Callbacks callbacks = new Callbacks(this::discardForgottenClaim);
    final Idler idler;
    final Peers peers;
    final OneSided oneSided;
    final @Nullable ReceiveHandler[] handlers = new ReceiveHandler[MAX_TAG + 1];

    private final int index;
    private final Job job;
    private final Modules modules;
    private final Map<BtlModule, Traffic> traffic = new ConcurrentHashMap<>();
    private Worker[] workers = {};
    private boolean closing;
    private boolean linksClosing;

    Context(int index, Job job, Modules modules, Regions regions, Duration idleTime) {
        this.index = index;
        this.job = job;
        this.modules = modules;
        this.guard = new ContextGuard(toString(), this::discardClaim);
        this.idler = new Idler(idleTime);
        this.peers = new Peers(this, modules, job);
        this.oneSided = new OneSided(this, regions);
    }

    void openWorkers() {
        Lease lease = guard.enter();
        try {
            workers = modules.openWorkers(index, new ContextInbox(this));
            idler.sleepOn(workers);
        } finally {
            lease.exit();
        }
    }

    /** Returns this context's number. */
    public int index() {
        return index;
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
            if (callbacks.hasFailureHandler()) {
                throw new IllegalStateException(this + " has a handler of peer failures, and takes only one");
            }
            callbacks.onPeerFailure(handler);
        } finally {
            lease.exit();
        }
    }

    /** Removes what {@link #onPeerFailure} has set, if anything. */
    public void removeFailureHandler() {
        Lease lease = guard.enter();
        try {
            callbacks.onPeerFailure(null);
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
            peers.fail(checkRank(rank), reason);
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
            return peers.mapped(checkRank(rank), level);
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
        return oneSided.regions.allocate(this, size);
    }

    /**
     * Makes a region of native memory that is aligned to 8 bytes. The caller hands over the segment's arena, which is
     * not a confined one, and must never close it: the last region in it does. Peers cannot map such a region.
     *
     * @throws BtlException if a transport cannot register the memory; the arena is then still the caller's
     */
    public Region register(MemorySegment segment, Arena arena) {
        return oneSided.regions.register(this, segment, arena);
    }

    /** Does {@link Endpoint#tryFlush} on every endpoint. The completion fires once, with the first error if any. */
    public Outcome tryFlush(Completion completion) {
        Objects.requireNonNull(completion, "completion");
        Lease lease = guard.enter();
        try {
            checkNotClosing();
            if (!callbacks.hasRoom()) {
                return Outcome.RETRY;
            }
            oneSided.flush(completion);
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
        Lease lease = enterToProgress();
        try {
            return work();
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
        Lease lease = enterToProgress();
        try {
            int work = idler.isSpinning() ? finishWork(spinWorkers()) : work();
            if (work == 0) {
                idler.idle();
            }
            return work;
        } finally {
            lease.exit();
        }
    }

    /** Ends the current sleep of {@link #progressOrIdle}, or else the next. Any thread may call it, at any time. */
    public void wakeUp() {
        idler.wakeUp();
    }

    Lease enterToProgress() {
        Lease lease = guard.enter();
        if (lease.isNested()) {
            lease.exit();
            throw new IllegalStateException("a handler or completion of " + this
                    + " may not make progress, wait or close: note what is left to do, and return");
        }
        return lease;
    }

    /** Makes progress, for a caller that is inside. */
    int work() {
        int work = 0;
        for (Worker worker : workers) {
            work += worker.progress();
        }
        return finishWork(work);
    }

    private int spinWorkers() {
        Worker[] all = workers;
        int work = all[0].spin();
        for (int i = 1; i < all.length; i++) {
            work += all[i].spin();
        }
        return work;
    }

    private int finishWork(int byWorkers) {
        int work = byWorkers;
        if (oneSided.hasWork()) {
            work += oneSided.progress();
        }
        if (callbacks.isPending()) {
            work += runCallbacks();
        }
        if (work != 0) {
            idler.reset();
        }
        return work;
    }

    private int runCallbacks() {
        int work = callbacks.run();
        BtlException error = callbacks.takeError();
        if (error != null) {
            throw error;
        }
        return work;
    }

    /** Connects to {@code peer} through the best module. */
    Connection connect(Peer peer) {
        if (linksClosing) {
            checkNotClosing();
        }
        Modules.Choice choice = modules.choose(peer.rank());
        Link link = workers[choice.provider()].connect(choice.module(), peer);
        return new Connection(link, choice.provider(), traffic(choice.module()));
    }

    record Connection(Link link, int provider, Traffic traffic) {}

    List<Provider> providers() {
        return modules.providers();
    }

    int providerOf(BtlModule module) {
        return modules.providerOf(module);
    }

    Traffic traffic(BtlModule module) {
        return traffic.computeIfAbsent(module, _ -> new Traffic());
    }

    void checkNotClosing() {
        if (closing) {
            throw new IllegalStateException(this + " is closing, and takes no more operations");
        }
    }

    /** Ends a claim that a handler or completion left open, which would block the whole context. */
    void discardForgottenClaim() {
        if (guard.isClaiming()) {
            discardClaim();
            callbacks.report(new BtlException(
                    "a handler or completion returned with a claim open, which was not sent: commit or close it"));
        }
    }

    void discardClaim() {
        peers.all().forEach(Endpoint::discardClaim);
    }

    /** Takes no more operations, and starts to let go of remote regions. The caller is inside. */
    void beginClose() {
        closing = true;
        peers.all().forEach(Endpoint::shut);
        oneSided.beginClose();
    }

    boolean areLinksClosing() {
        return linksClosing;
    }

    /** Tells the peers that nothing more will be sent. The caller is inside. */
    void closeLinks() {
        linksClosing = true;
        for (Worker worker : workers) {
            worker.beginClose();
        }
    }

    List<String> undelivered() {
        List<String> all = new ArrayList<>();
        for (Worker worker : workers) {
            all.addAll(worker.undelivered());
        }
        return all;
    }

    /** Releases the workers and fires the last completions. The caller is inside. */
    void finishClose(Consumer<RuntimeException> errors) {
        for (Worker worker : workers) {
            try {
                worker.close();
            } catch (RuntimeException e) {
                errors.accept(e);
            }
        }
        try {
            oneSided.finishClose();
        } catch (RuntimeException e) {
            errors.accept(e);
        }
        callbacks.run();
        BtlException error = callbacks.takeError();
        if (error != null) {
            errors.accept(error);
        }
        guard.close();
    }

    static int checkTag(int tag) {
        if (tag < 0 || tag > MAX_TAG) {
            throw new IllegalArgumentException("tag " + tag + " is outside 0 to " + MAX_TAG);
        }
        return tag;
    }

    private int checkRank(int rank) {
        if (rank < 0 || rank >= job.size()) {
            throw new IllegalArgumentException("rank " + rank + " is outside this job's 0 to " + (job.size() - 1));
        }
        return rank;
    }

    @Override
    public String toString() {
        return "context " + index + " of rank " + job.rank();
    }
}
