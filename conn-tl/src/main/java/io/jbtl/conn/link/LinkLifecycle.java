package io.jbtl.conn.link;

import io.jbtl.conn.ControlPlane;
import io.jbtl.conn.liveness.PeerExit;
import io.jbtl.conn.wireup.CloseHandshake;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.conn.wireup.WireUpHandshake;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Port;

/**
 * The life of one link, from wire-up to release. A provider's subclass adds the data path. Only the thread that is in the
 * link's context calls it.
 */
public abstract class LinkLifecycle {
    protected final Port port;

    private final LinkTable<?> table;
    private final ControlPlane plane;
    private final Peer peer;
    private final LinkKey key;
    private final boolean toSelf;
    private final CloseHandshake closing = new CloseHandshake();
    private boolean watching;
    private boolean abandoned;
    private boolean released;

    protected LinkLifecycle(LinkTable<?> table, BtlModule module, int rank, LinkKey key) {
        this.table = table;
        this.plane = table.plane;
        this.key = key;
        peer = new Peer(rank, key.peerContext(), key.level());
        toSelf = rank == plane.job().rank();
        port = table.inbox.port(module, peer);
    }

    protected abstract WireUpHandshake handshake();

    /** Opens the link with no handshake. */
    protected abstract void connectToSelf();

    /** Runs a step of wire-up. If that fails for good, it calls {@link #broke}. */
    protected abstract void attempt(Runnable step);

    /** Refuses every later send. */
    protected abstract void stopSending();

    /** Counts what has been accepted and is not yet in the peer's memory by that alone, in any unit. */
    protected abstract long sent();

    /** Counts, in the unit of {@link #sent}, what is in this process, though it may not have been delivered. */
    protected abstract long arrived();

    /** Does the data path's own control work, and returns whether none is left. */
    protected abstract boolean finishOwnWork();

    /** Delivers all that has arrived, since the link is about to end. */
    protected abstract void deliverLast();

    /** Frees the data path. {@code failed} says that the link was given up. */
    protected abstract void free(boolean failed);

    final void start() {
        if (toSelf) {
            attempt(this::connectToSelf);
        } else {
            watch(true);
            checkPeerExit();
            needAttention();
        }
    }

    final void onMessage(LinkMessage message) {
        if (abandoned) {
            if (!(message instanceof LinkMessage.Reset)) {
                sendToPeer(new LinkMessage.Reset(key));
            }
            return;
        }
        switch (message) {
            case LinkMessage.Hello hello -> {
                if (!released) {
                    attempt(() -> handshake().onHello(hello, System.nanoTime()));
                }
            }
            case LinkMessage.Bye bye -> {
                stopSending();
                closing.peerLeaves(released ? 0 : bye.sent());
                acknowledge();
            }
            case LinkMessage.ByeAck _ -> closing.acknowledged();
            case LinkMessage.Reset _ -> {
                closing.reset();
                stop();
            }
        }
        needAttention();
    }

    /** Does what is due, and returns whether more will be. Only a caller that {@code mayDeliver} can end the link. */
    final boolean attend(long now, boolean mayDeliver) {
        if (released) {
            return false;
        }
        if (handshake().isUnderWay()) {
            attempt(() -> handshake().tick(now));
        }
        if (!abandoned && closing.takeBye(now)) {
            sendToPeer(new LinkMessage.Bye(key, sent()));
        }
        boolean finished = finishOwnWork();
        acknowledge();
        boolean over = awaitsEnd(now);
        if (over && mayDeliver) {
            end();
            return false;
        }
        return !finished || (!over && (handshake().isUnderWay() || closing.isUnderWay()));
    }

    /** Returns whether the link has ended, but for the deliveries that only the application's progress may make. */
    final boolean awaitsEnd(long now) {
        return !released && (abandoned || closing.isOver(arrived(), now));
    }

    /** Returns whether the peer is closing, and waits until its last messages are here. */
    public final boolean awaitsLastMessages() {
        return !released && closing.awaitsLastMessages();
    }

    private void acknowledge() {
        if (closing.takeAck(arrived())) {
            sendToPeer(new LinkMessage.ByeAck(key));
        }
    }

    private void end() {
        if (!abandoned) {
            deliverLast();
            acknowledge();
            String failure = closing.failure(arrived());
            if (failure == null) {
                port.closed();
            } else {
                abandoned = true;
                port.failed(failure + " (endpoint to " + this + ")");
            }
        }
        if (abandoned) {
            // The peer may live, and would otherwise go on sending to nobody.
            sendToPeer(new LinkMessage.Reset(key));
        }
        release(abandoned);
    }

    /** Stops the link because its data path has failed. The reason completes "rank N failed: ". */
    public final void broke(String reason) {
        closing.broke(reason, System.nanoTime());
        stop();
    }

    /** Stops the link if the control plane knows that the peer has gone. */
    final void checkPeerExit() {
        PeerExit exit = plane.exit(peer.rank());
        if (exit != null && (watching || exit.inOrder())) {
            closing.peerGone(exit);
            stop();
        }
    }

    /** The layer knows that the peer has failed. */
    public final void abandon() {
        abandoned = true;
        stop();
    }

    private void stop() {
        stopSending();
        handshake().fail();
        needAttention();
    }

    final void beginClose(long now) {
        stopSending();
        if (!toSelf && !released && handshake().hasConnected()) {
            closing.leave(now, plane.timeouts().retry());
            watch(true);
            needAttention();
        }
    }

    /** Returns whether closing now might lose accepted messages. */
    final boolean isUndelivered() {
        return !released && !abandoned && closing.awaitsAck();
    }

    final void release(boolean failed) {
        if (!released) {
            released = true;
            stopSending();
            watch(false);
            free(failed);
        }
    }

    /** Says whether the peer's death should be noticed from now on. It always is while this end closes. */
    protected final void detectFailure(boolean wanted) {
        watch(wanted || closing.isLeaving());
    }

    private void watch(boolean wanted) {
        if (wanted != watching && !toSelf) {
            watching = wanted;
            plane.watch(peer.rank(), wanted ? 1 : -1);
            PeerExit exit = plane.exit(peer.rank());
            if (wanted && exit != null) {
                closing.peerGone(exit);
            }
        }
    }

    public final void sendToPeer(LinkMessage message) {
        if (!toSelf) {
            plane.send(peer.rank(), message);
        }
    }

    /** Has {@link #finishOwnWork} called soon, by the context or else by the service thread. */
    public final void needAttention() {
        table.attendTo(this);
    }

    protected final boolean isReleased() {
        return released;
    }

    public final boolean isToSelf() {
        return toSelf;
    }

    public final Peer peer() {
        return peer;
    }

    public final LinkKey key() {
        return key;
    }
}
