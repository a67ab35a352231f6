package io.jbtl.spi;

import io.jbtl.memory.ArrayBytes;
import io.jbtl.spi.endpoint.EndpointEngine;
import io.jbtl.spi.endpoint.TrafficCounters;
import io.jbtl.spi.fence.FencedLink;
import io.jbtl.spi.onesided.RmaOp;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.progress.ContextGuard;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.progress.IdleStrategy;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.region.LocalRegion;
import io.jbtl.spi.region.RegionKey;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The way from one context to one rank, at one priority level. Its messages arrive once and in order, whichever form
 * sent each. An accepted message may be held until the next progress, or for a few milliseconds if none comes.
 *
 * <p>Only the thread that is in the {@link Context} may call it; any may call {@link #rank} and {@link #level}. Each
 * method says who owns its buffer. Once the peer has failed or closed, every operation throws {@link PeerException}.
 */
public final class Endpoint {
    /** The level of an endpoint for which none was named. It is served between levels 15 and 16. */
    public static final int NO_LEVEL = -1;

    /** The lowest priority level; 0 is the highest. */
    public static final int LOWEST_LEVEL = 31;

    /** Where an endpoint is in its life. Any thread may use it. */
    public enum State {
        /** Wire-up is under way, and operations meet back-pressure. */
        CONNECTING,
        /** Connected. */
        READY,
        /** The peer closed in order, and all that it sent has been handled. */
        CLOSED,
        /** The peer failed. */
        FAILED
    }

    private final EndpointEngine engine;
    private final ContextEngine context;
    private final ContextGuard guard;
    private final IdleStrategy idle;
    private final Claim claim = new Claim(this);

    private Endpoint(EndpointEngine engine) {
        this.engine = engine;
        this.context = engine.context;
        this.guard = context.guard;
        this.idle = context.idle;
    }

    /** Returns the one endpoint of an engine. The caller is in the context. */
    static Endpoint of(EndpointEngine engine) {
        Endpoint endpoint = engine.handle;
        if (endpoint == null) {
            endpoint = new Endpoint(engine);
            engine.handle = endpoint;
        }
        return endpoint;
    }

    /** Returns the peer's rank. */
    public int rank() {
        return engine.peer.rank();
    }

    /** Returns the priority level, or {@link #NO_LEVEL}. */
    public int level() {
        return engine.peer.level();
    }

    /** Returns the most bytes that may be sent at once, or claimed. Both ends' tuning counts. */
    public int eagerLimit() {
        return engine.limits().eagerLimit();
    }

    /** Returns the most bytes that a protocol should send along with a rendezvous request. */
    public int rndvEagerLimit() {
        return engine.limits().rndvEagerLimit();
    }

    /** Returns the most bytes that may be sent with a completion. Both ends' tuning counts. */
    public int maxSendSize() {
        return engine.limits().maxSendSize();
    }

    /**
     * Returns whether long buffers reach the peer faster by puts from a {@link Region} than as messages: on an RDMA adapter,
     * or where puts are striped over several cards. It is false until the endpoint is ready.
     */
    public boolean prefersPuts() {
        Lease lease = guard.enter();
        try {
            return engine.link().prefersPuts();
        } finally {
            lease.exit();
        }
    }

    /**
     * Returns the object that the peer's context {@linkplain Context#share shares}. It is null if there is none yet, or if the endpoint
     * does not go through the provider {@code jvm}. The object stays the peer's, whose thread may be using it at the same time.
     */
    public @Nullable Object sharedByPeer() {
        Lease lease = guard.enter();
        try {
            return engine.link().sharedByPeer();
        } finally {
            lease.exit();
        }
    }

    /** Returns what carries the messages now. */
    public Route route() {
        Lease lease = guard.enter();
        try {
            return engine.link().route();
        } finally {
            lease.exit();
        }
    }

    /** Returns where the endpoint is in its life, as of the last progress. */
    public State state() {
        Lease lease = guard.enter();
        try {
            return engine.state();
        } finally {
            lease.exit();
        }
    }

    /**
     * Returns whether the endpoint has ever connected. If a peer fails before that, it may in fact have closed in order
     * before this rank asked for it.
     */
    public boolean hasConnected() {
        Lease lease = guard.enter();
        try {
            return engine.hasConnected();
        } finally {
            lease.exit();
        }
    }

    /** Sends up to {@link #eagerLimit} bytes at once. They are the caller's again when this returns. */
    public Outcome trySend(int tag, long header, byte[] data, int offset, int length) {
        if ((offset | length) < 0 || length > data.length - offset) {
            Objects.checkFromIndexSize(offset, length, data.length);
        }
        Lease lease = guard.enter();
        try {
            return count(admit(tag, length).trySend(tag, header, data, offset, length), length);
        } finally {
            lease.exit();
        }
    }

    /** Sends up to {@link #eagerLimit} bytes at once. They are the caller's again when this returns. */
    public Outcome trySend(int tag, long header, MemorySegment data, long offset, int length) {
        Objects.checkFromIndexSize(offset, length, data.byteSize());
        Lease lease = guard.enter();
        try {
            return count(admit(tag, length).trySend(tag, header, data, offset, length), length);
        } finally {
            lease.exit();
        }
    }

    /**
     * Sends up to {@link #eagerLimit} bytes of any primitive array at once, from a byte offset in it. The range may split
     * an element, and a boolean is one byte. The array is the caller's again when this returns.
     */
    public Outcome trySendBytes(int tag, long header, Object array, long byteOffset, int length) {
        if ((byteOffset | length) < 0 || length > ArrayBytes.size(array) - byteOffset) {
            Objects.checkFromIndexSize(byteOffset, length, ArrayBytes.size(array));
        }
        Lease lease = guard.enter();
        try {
            return count(admit(tag, length).trySendBytes(tag, header, array, byteOffset, length), length);
        } finally {
            lease.exit();
        }
    }

    /** Sends one word, which {@link Fragment#getLong} reads. */
    public Outcome trySend(int tag, long header, long word) {
        Lease lease = guard.enter();
        try {
            return count(admit(tag, Long.BYTES).trySend(tag, header, word), Long.BYTES);
        } finally {
            lease.exit();
        }
    }

    /**
     * Sends up to {@link #maxSendSize} bytes, which the caller must leave alone until {@code completion} fires. The
     * layer cannot keep an arbitrary segment alive, so it copies this one; a region is sent in place.
     */
    public Outcome trySend(int tag, long header, MemorySegment data, long offset, int length, Completion completion) {
        return trySendLarge(tag, header, data, null, offset, length, completion);
    }

    /**
     * Sends up to {@link #maxSendSize} bytes of a region, in place where the transport can. The caller must leave them
     * alone until {@code completion} fires.
     */
    public Outcome trySend(int tag, long header, Region data, long offset, int length, Completion completion) {
        data.local.checkUsable(context);
        return trySendLarge(tag, header, data.segment(), data.local, offset, length, completion);
    }

    private Outcome trySendLarge(
            int tag,
            long header,
            MemorySegment data,
            @Nullable LocalRegion region,
            long offset,
            int length,
            Completion completion) {
        Objects.checkFromIndexSize(offset, length, data.byteSize());
        Objects.requireNonNull(completion, "completion");
        Lease lease = guard.enter();
        try {
            Link open = admit(tag, 0);
            engine.checkLength(length, open.limits().maxSendSize(), "max_send_size");
            if (region != null || open instanceof FencedLink) {
                return count(engine.rma().trySend(tag, header, data, region, offset, length, completion), length);
            }
            boolean accepted = context.completions.hasRoom() && open.trySend(tag, header, data, offset, length);
            if (accepted) {
                context.completions.expect();
                context.completions.complete(completion, null);
            }
            return count(accepted, length);
        } finally {
            lease.exit();
        }
    }

    /**
     * Sends as {@link #trySend(int, long, byte[], int, int)} does, and waits out back-pressure by making progress. A
     * handler may not call it.
     */
    public void send(int tag, long header, byte[] data, int offset, int length) {
        Lease lease = context.enterToProgress();
        try {
            while (trySend(tag, header, data, offset, length).shouldRetry()) {
                context.workOrIdle();
            }
        } finally {
            lease.exit();
        }
    }

    /**
     * Reserves room for a message of up to {@link #eagerLimit} bytes, for the caller to fill in place.
     *
     * @return the claim, or null under back-pressure
     */
    public @Nullable Claim tryClaim(int tag, long header, int length) {
        Lease lease = guard.enter();
        try {
            Link open = admit(tag, length);
            long offset = open.tryClaim(tag, header, length);
            if (offset == Link.REFUSED) {
                engine.traffic.retries++;
                return null;
            }
            return claim.open(lease, open, offset, length);
        } finally {
            lease.exit();
        }
    }

    /**
     * Returns the peer's region that a {@link Region#key} names, and asks the peer for access. The key is the caller's
     * again when this returns.
     *
     * @throws BtlException if the key is damaged. If it is revoked, the result's operations say so
     */
    public RemoteRegion unpack(byte[] key) {
        RegionKey decoded = context.oneSided.regions.decode(key, rank());
        Lease lease = guard.enter();
        try {
            engine.checkUsable();
            return new RemoteRegion(engine.rma(), engine.rma().imports.attach(decoded));
        } finally {
            lease.exit();
        }
    }

    /**
     * Makes every message and one-sided operation that this endpoint has accepted take effect at the peer before any
     * that it accepts later. A message takes effect when its handler runs. It returns at once: what must wait does so
     * in a bounded queue, which progress empties.
     */
    public void fence() {
        Lease lease = guard.enter();
        try {
            engine.checkUsable();
            engine.rma().fence();
        } finally {
            lease.exit();
        }
    }

    /**
     * Fires {@code completion} once every one-sided operation that this endpoint has accepted has taken effect at the
     * peer, and every message that a fence held back has left. It gets the error of any that had no completion of its
     * own. Later operations do not wait for it.
     */
    public Outcome tryFlush(Completion completion) {
        Objects.requireNonNull(completion, "completion");
        Lease lease = guard.enter();
        try {
            engine.checkUsable();
            if (!context.completions.hasRoom()) {
                return Outcome.RETRY;
            }
            engine.rma().submit(engine.rma().newOp(RmaOp.Kind.FLUSH, completion));
            return Outcome.ACCEPTED;
        } finally {
            lease.exit();
        }
    }

    void discardClaim() {
        claim.discard();
    }

    private Link admit(int tag, int length) {
        Link open = engine.link;
        if (open != null && length <= engine.fastLimit && ((tag & ~Context.MAX_TAG) | (length >> 31)) == 0) {
            return open;
        }
        return admitWithAllChecks(tag, length);
    }

    private Link admitWithAllChecks(int tag, int length) {
        Context.checkTag(tag);
        return engine.admit(length);
    }

    Outcome count(boolean accepted, int length) {
        if (!accepted) {
            engine.traffic.retries++;
            return Outcome.RETRY;
        }
        TrafficCounters traffic = engine.traffic;
        traffic.messagesSent++;
        traffic.bytesSent += length;
        idle.reset();
        return Outcome.ACCEPTED;
    }

    /** Describes the endpoint and its state, for the message of a wait that timed out. */
    @Override
    public String toString() {
        return engine.toString();
    }
}
