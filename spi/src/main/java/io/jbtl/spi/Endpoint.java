package io.jbtl.spi;

import io.jbtl.spi.ContextGuard.Lease;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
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

    private static final int SHUT = -1;

    private final Context context;
    private final ContextGuard guard;
    private final Idler idler;
    private final Peer peer;
    private final Claim claim = new Claim(this);
    private @Nullable Link link;
    private Traffic traffic = new Traffic();
    private @Nullable PeerException end;
    private @Nullable Channel channel;
    private int provider;
    private int openPorts;
    private boolean mayHaveSent;
    private boolean failed;

    /** The eager limit while a send needs no other check, and otherwise {@link #SHUT}. */
    private int openLimit = SHUT;

    Endpoint(Context context, Peer peer) {
        this.context = context;
        this.guard = context.guard;
        this.idler = context.idler;
        this.peer = peer;
    }

    /** Returns the peer's rank. */
    public int rank() {
        return peer.rank();
    }

    /** Returns the priority level, or {@link #NO_LEVEL}. */
    public int level() {
        return peer.level();
    }

    /** Returns the most bytes that may be sent at once, or claimed. Both ends' tuning counts. */
    public int eagerLimit() {
        return limits().eagerLimit();
    }

    /** Returns the most bytes that a protocol should send along with a rendezvous request. */
    public int rndvEagerLimit() {
        return limits().rndvEagerLimit();
    }

    /** Returns the most bytes that may be sent with a completion. Both ends' tuning counts. */
    public int maxSendSize() {
        return limits().maxSendSize();
    }

    /** Returns what carries the messages now. */
    public Route route() {
        Lease lease = guard.enter();
        try {
            return link().route();
        } finally {
            lease.exit();
        }
    }

    /** Returns where the endpoint is in its life, as of the last progress. */
    public State state() {
        Lease lease = guard.enter();
        try {
            return end == null && link().isReady() ? State.READY : restingState();
        } finally {
            lease.exit();
        }
    }

    /** Sends up to {@link #eagerLimit} bytes at once. They are the caller's again when this returns. */
    public Outcome trySend(int tag, long header, byte[] data, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, data.length);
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
        data.checkUsable(context);
        return trySendLarge(tag, header, data.segment(), data, offset, length, completion);
    }

    private Outcome trySendLarge(
            int tag,
            long header,
            MemorySegment data,
            @Nullable Region region,
            long offset,
            int length,
            Completion completion) {
        Objects.checkFromIndexSize(offset, length, data.byteSize());
        Objects.requireNonNull(completion, "completion");
        Lease lease = guard.enter();
        try {
            Link open = admit(tag, 0);
            checkLength(length, open.limits().maxSendSize(), "max_send_size");
            if (region != null || open instanceof HeldLink) {
                return count(channel().trySend(tag, header, data, region, offset, length, completion), length);
            }
            boolean accepted = context.callbacks.hasRoom() && open.trySend(tag, header, data, offset, length);
            if (accepted) {
                context.callbacks.expect();
                context.callbacks.complete(completion, null);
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
        context.enterToProgress().exit();
        while (trySend(tag, header, data, offset, length).shouldRetry()) {
            context.progressOrIdle();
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
                traffic.retries++;
                return null;
            }
            return claim.open(lease, open.claimed(), offset, length);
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
        Key decoded = context.oneSided.regions.decode(key, rank());
        Lease lease = guard.enter();
        try {
            checkUsable();
            return new RemoteRegion(channel(), channel().attachments.attach(decoded));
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
            checkUsable();
            channel().fence();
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
            checkUsable();
            if (!context.callbacks.hasRoom()) {
                return Outcome.RETRY;
            }
            channel().submit(channel().newOp(Op.Kind.FLUSH, completion));
            return Outcome.ACCEPTED;
        } finally {
            lease.exit();
        }
    }

    void commitClaim(int length) {
        claimedLink().commit();
        count(true, length);
    }

    void abortClaim() {
        claimedLink().abort();
    }

    /** No fence can begin or end while a claim is open, so this is the link that gave it. */
    private Link claimedLink() {
        return channel != null && channel.queue.holdsSends() ? channel.heldLink : link();
    }

    void discardClaim() {
        claim.discard();
    }

    private Link admit(int tag, int length) {
        Link open = link;
        if (open != null && length <= openLimit && ((tag & ~Context.MAX_TAG) | (length >> 31)) == 0) {
            return open;
        }
        return admitSlowly(tag, length);
    }

    private Link admitSlowly(int tag, int length) {
        Context.checkTag(tag);
        checkUsable();
        Link open = link();
        checkLength(length, open.limits().eagerLimit(), "eager_limit");
        if (channel != null && channel.queue.holdsSends()) {
            return channel.heldLink;
        }
        mayHaveSent = true;
        openLimit = end == null ? open.limits().eagerLimit() : SHUT;
        return open;
    }

    void checkUsable() {
        context.checkNotClosing();
        if (end != null) {
            throw end;
        }
    }

    /** Returns whether a message may have gone to the link since {@link #forgetSends}. */
    boolean mayHaveSent() {
        return mayHaveSent;
    }

    void forgetSends() {
        mayHaveSent = false;
        shut();
    }

    Channel channel() {
        Channel made = channel;
        if (made == null) {
            made = context.oneSided.add(new Channel(context, this, peer, link(), provider, traffic));
            channel = made;
            if (end != null) {
                made.end(end);
            }
        }
        return made;
    }

    private void checkLength(int length, int limit, String parameter) {
        if (length < 0 || length > limit) {
            throw new IllegalArgumentException("cannot send " + length + " bytes to " + peer + ": the " + parameter
                    + " of " + link().route().domain() + " between these ranks is " + limit
                    + ". Split the message, or see 'jbtl info' for what bounds the limit");
        }
    }

    private Outcome count(boolean accepted, int length) {
        if (!accepted) {
            traffic.retries++;
            return Outcome.RETRY;
        }
        traffic.messagesSent++;
        traffic.bytesSent += length;
        idler.reset();
        return Outcome.ACCEPTED;
    }

    private Limits limits() {
        Link open = link;
        if (open != null) {
            return open.limits();
        }
        Lease lease = guard.enter();
        try {
            return link().limits();
        } finally {
            lease.exit();
        }
    }

    private Link link() {
        Link open = link;
        if (open == null) {
            Context.Connection connection = context.connect(peer);
            open = connection.link();
            link = open;
            provider = connection.provider();
            traffic = connection.traffic();
            if (end != null && !end.closedInOrder()) {
                open.abandon(end);
            }
        }
        return open;
    }

    void connect() {
        var _ = link();
    }

    /** Sends every later operation through the full checks. */
    void shut() {
        openLimit = SHUT;
    }

    void portOpened() {
        openPorts++;
        tellIfFailed();
    }

    /** A failed peer may live. If it alone has used the link, only connecting gives this side a link to abandon. */
    private void tellIfFailed() {
        if (failed && link == null && openPorts > 0) {
            context.callbacks.later(() -> {
                try {
                    if (!context.areLinksClosing()) {
                        connect();
                    }
                } catch (BtlException unreachable) {
                    // Its failure has been reported, and there is no way to tell it.
                }
            });
        }
    }

    /** The two sides may have chosen different modules, and then the peer has closed only when both links say so. */
    void portClosed() {
        if (--openPorts == 0) {
            end(PeerException.closed(rank()));
        }
    }

    void end(PeerException cause) {
        if (end == null) {
            end = cause;
            failed = !cause.closedInOrder();
            shut();
            if (channel != null) {
                channel.end(cause);
            }
            if (link != null && failed) {
                link.abandon(cause);
            }
            tellIfFailed();
        }
    }

    boolean hasFailed() {
        return failed;
    }

    private State restingState() {
        if (end == null) {
            return State.CONNECTING;
        }
        return end.closedInOrder() ? State.CLOSED : State.FAILED;
    }

    /** Describes the endpoint and its state, for the message of a wait that timed out. */
    @Override
    public String toString() {
        Link open = link;
        if (open == null) {
            return "endpoint to " + peer + ": unused";
        }
        State state = end == null && open.isReady() ? State.READY : restingState();
        return "endpoint to " + peer + " over " + open.route() + ": " + state;
    }
}
