package io.jbtl.spi.endpoint;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.onesided.RmaEndpoint;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import org.jspecify.annotations.Nullable;

/**
 * The state behind an {@link Endpoint}: its link, which connects on first use, and how it ended. The caller is in the
 * context.
 */
public final class EndpointEngine {
    private static final int DISABLED = -1;

    public final ContextEngine context;
    public final Peer peer;

    /** The user's view, made on first use. */
    public @Nullable Endpoint handle;

    /** Null until the first use. */
    public @Nullable Link link;

    public TrafficCounters traffic = new TrafficCounters();

    /** The eager limit while a send needs no other check, and otherwise negative. */
    public int fastLimit = DISABLED;

    /** Whether the peer has failed, as against closed in order. */
    public boolean failed;

    private @Nullable PeerException end;
    private @Nullable RmaEndpoint rma;
    private int provider;
    private int openPorts;
    private boolean mayHaveSent;

    EndpointEngine(ContextEngine context, Peer peer) {
        this.context = context;
        this.peer = peer;
    }

    public int rank() {
        return peer.rank();
    }

    public Endpoint.State state() {
        return end == null && link().isReady() ? Endpoint.State.READY : unreadyState();
    }

    public boolean hasConnected() {
        return link != null && link.isReady();
    }

    public void checkUsable() {
        context.checkNotClosing();
        if (end != null) {
            throw end;
        }
    }

    /** Returns whether a message may have gone to the link since {@link #forgetSends}. */
    public boolean mayHaveSent() {
        return mayHaveSent;
    }

    public void forgetSends() {
        mayHaveSent = false;
        disableFastPath();
    }

    public RmaEndpoint rma() {
        RmaEndpoint made = rma;
        if (made == null) {
            made = context.oneSided.add(new RmaEndpoint(context, this, peer, link(), provider, traffic));
            rma = made;
            if (end != null) {
                made.end(end);
            }
        }
        return made;
    }

    public Link link() {
        Link open = link;
        if (open == null) {
            if (context.areLinksClosing()) {
                context.checkNotClosing();
            }
            ModuleSelector.Choice choice = context.modules.choose(peer.rank());
            open = context.connect(choice, peer);
            link = open;
            provider = choice.provider();
            traffic = context.traffic(choice.module());
            if (end != null && !end.closedInOrder()) {
                open.abandon(end);
            }
        }
        return open;
    }

    public void connect() {
        var _ = link();
    }

    /** Sends every later operation through the full checks. */
    public void disableFastPath() {
        fastLimit = DISABLED;
    }

    public void portOpened() {
        openPorts++;
        notifyFailedPeer();
    }

    /** A peer that was declared failed may be alive, and learns of it when its link is abandoned. If only the peer has used the link, this side must connect to get one. */
    private void notifyFailedPeer() {
        if (failed && link == null && openPorts > 0) {
            context.completions.later(() -> {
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
    public void portClosed() {
        if (--openPorts == 0) {
            end(PeerException.closed(rank()));
        }
    }

    public void end(PeerException cause) {
        if (end == null) {
            end = cause;
            failed = !cause.closedInOrder();
            disableFastPath();
            if (rma != null) {
                rma.end(cause);
            }
            if (link != null && failed) {
                link.abandon(cause);
            }
            notifyFailedPeer();
        }
    }

    /** Makes every check of a send, and returns the link that takes it. */
    public Link admit(int length) {
        checkUsable();
        Link open = link();
        checkLength(length, open.limits().eagerLimit(), "eager_limit");
        if (rma != null && rma.queue.holdsSends()) {
            return rma.fencedLink;
        }
        mayHaveSent = true;
        fastLimit = end == null ? open.limits().eagerLimit() : DISABLED;
        return open;
    }

    public void checkLength(int length, int limit, String parameter) {
        if (length < 0 || length > limit) {
            throw new IllegalArgumentException("cannot send " + length + " bytes to " + peer + ": the " + parameter
                    + " of " + link().route().domain() + " between these ranks is " + limit
                    + ". Split the message, or see 'jbtl info' for what bounds the limit");
        }
    }

    public Limits limits() {
        Link open = link;
        if (open != null) {
            return open.limits();
        }
        Lease lease = context.guard.enter();
        try {
            return link().limits();
        } finally {
            lease.exit();
        }
    }

    private Endpoint.State unreadyState() {
        if (end == null) {
            return Endpoint.State.CONNECTING;
        }
        return end.closedInOrder() ? Endpoint.State.CLOSED : Endpoint.State.FAILED;
    }

    @Override
    public String toString() {
        Link open = link;
        if (open == null) {
            return "endpoint to " + peer + ": unused";
        }
        Endpoint.State state = end == null && open.isReady() ? Endpoint.State.READY : unreadyState();
        return "endpoint to " + peer + " over " + open.route() + ": " + state;
    }
}
