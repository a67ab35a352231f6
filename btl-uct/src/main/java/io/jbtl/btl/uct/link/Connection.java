package io.jbtl.btl.uct.link;

import io.jbtl.btl.uct.ProviderState;
import io.jbtl.btl.uct.UctModule;
import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.btl.uct.modex.UctModexEntry.ModuleEntry;
import io.jbtl.btl.uct.progress.ContextWorker;
import io.jbtl.btl.uct.progress.PriorityLevel;
import io.jbtl.btl.uct.ring.InboundRing;
import io.jbtl.btl.uct.wireup.LinkLanes;
import io.jbtl.btl.uct.wireup.LinkWireUp;
import io.jbtl.conn.liveness.PeerExit;
import io.jbtl.conn.wireup.CloseHandshake;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Port;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctException;
import org.jspecify.annotations.Nullable;

/**
 * The life of one link, from wire-up to release. It owns the link's sending and receiving sides and its handshakes.
 */
public final class Connection {
    private static final long SHORTAGE_REPORT_NANOS = 1_000_000_000;

    private final ContextWorker worker;
    private final ProviderState shared;
    private final UctModule module;
    private final PriorityLevel level;
    private final Peer peer;
    private final LinkKey key;
    private final long cookie;
    private final boolean toSelf;
    private final Port port;
    private final LinkLanes lanes;
    private final UctLink link;
    private final LinkReceiver receiver;
    private final LinkWireUp wireUp;
    private final CloseHandshake closing = new CloseHandshake();
    private @Nullable AmSender amSender;
    private @Nullable OneSidedLink oneSided;
    private long shortageReportedAt = System.nanoTime() - 2 * SHORTAGE_REPORT_NANOS;
    private boolean watching;
    private boolean abandoned;
    private boolean released;

    Connection(ContextWorker worker, UctModule module, int rank, LinkKey key, long cookie) {
        this.worker = worker;
        this.shared = worker.shared();
        this.module = module;
        this.key = key;
        this.cookie = cookie;
        level = worker.level(key.level());
        peer = new Peer(rank, key.peerContext(), key.level());
        toSelf = rank == shared.job().rank();
        ModuleEntry theirs = shared.directory().entry(rank).modules().get(key.peerModule());
        lanes = new LinkLanes(shared, module.plan(), rank, theirs);
        link = new UctLink(this, module.modexEntry().limitsWith(theirs));
        port = worker.inbox().port(module, peer);
        ModulePlan.Rings rings = theirs.rings() ? module.plan().rings() : null;
        receiver = new LinkReceiver(
                this, port, rings == null ? null : new InboundRing(this, rings, worker.ringPool(module, rings)));
        wireUp = new LinkWireUp(this, lanes, cookie);
    }

    void start() {
        if (toSelf) {
            attempt(wireUp::connectToSelf);
        } else {
            watch(true);
            checkPeerExit();
            needAttention();
        }
    }

    /** Called by the wire-up once both ends have connected. */
    public void open(UctEp ep, long peerCookie) {
        amSender = new AmSender(this, worker, ep, peerCookie, link.limits());
        link.open(amSender);
        watch(shared.options().detectsFailure() || closing.isLeaving());
        receiver.offerRing(0);
    }

    public void onMessage(LinkMessage message) {
        if (abandoned) {
            if (!(message instanceof LinkMessage.Reset)) {
                sendToPeer(new LinkMessage.Reset(key));
            }
            return;
        }
        switch (message) {
            case LinkMessage.Hello hello -> {
                if (!released) {
                    attempt(() -> wireUp.onHello(hello));
                }
            }
            case LinkMessage.Bye bye -> {
                link.stop();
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
    boolean attend(long now, boolean mayDeliver) {
        if (released) {
            return false;
        }
        if (wireUp.isUnderWay()) {
            attempt(() -> wireUp.tick(now));
        }
        if (!abandoned && closing.takeBye(now)) {
            sendToPeer(new LinkMessage.Bye(key, amSender == null ? 0 : amSender.accepted()));
        }
        acknowledge();
        boolean over = abandoned || closing.isOver(receiver.arrived(), now);
        if (over && mayDeliver) {
            end();
            return false;
        }
        return !link.flushControl() || (!over && (wireUp.isUnderWay() || closing.isUnderWay()));
    }

    /** Returns whether the link has ended, but for the deliveries that only the application's progress may make. */
    boolean awaitsEnd(long now) {
        return !released && (abandoned || closing.isOver(receiver.arrived(), now));
    }

    public boolean awaitsLastMessages() {
        return !released && closing.awaitsLastMessages();
    }

    private void acknowledge() {
        if (closing.takeAck(receiver.arrived())) {
            sendToPeer(new LinkMessage.ByeAck(key));
        }
    }

    private void end() {
        if (!abandoned) {
            worker.amDispatcher().deliverAll(level);
            receiver.drain();
            acknowledge();
            String failure = closing.failure(receiver.arrived());
            if (failure == null) {
                port.closed();
            } else {
                fail(failure);
            }
        }
        if (abandoned) {
            // The peer may live, and would otherwise go on sending to nobody.
            sendToPeer(new LinkMessage.Reset(key));
            level.suspectQueues();
        }
        release();
    }

    private void fail(String reason) {
        abandoned = true;
        port.failed(reason + " (endpoint to " + this + ")");
    }

    /** A network device that is down may come back, so wire-up waits for it as long as for a silent peer. */
    private boolean mayBeOutage(UctException failure) {
        return !shared.job().oneMachine()
                && failure.status() == Ucs.ERR_NO_DEVICE
                && wireUp.age() < shared.options().peerTimeout().toNanos();
    }

    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (UctException | BtlException e) {
            if (e instanceof UctException cause && mayBeOutage(cause)) {
                shared.job().trace(20, () -> "will try " + peer + " again: " + e.getMessage());
            } else if (!(e instanceof UctException cause && cause.isShortage()) || toSelf) {
                broke("it could not be connected: " + e.getMessage());
            } else if (System.nanoTime() - shortageReportedAt > SHORTAGE_REPORT_NANOS) {
                // The peer is not at fault, so the call that waits fails, and the handshake tries again.
                shortageReportedAt = System.nanoTime();
                worker.inbox().report(new BtlException("cannot connect to " + peer + " for now: " + e.getMessage(), e));
            }
        }
    }

    void broke(int status) {
        broke("UCT reports '" + Ucs.describe(status) + "' on the connection to it");
    }

    void broke(String reason) {
        closing.broke(reason, System.nanoTime());
        stop();
    }

    /** Stops the link if the control plane knows that the peer has gone. */
    public void checkPeerExit() {
        PeerExit exit = shared.plane().exit(peer.rank());
        if (exit != null && (watching || exit.inOrder())) {
            closing.peerGone(exit);
            stop();
        }
    }

    /** The layer knows that the peer has failed. */
    void abandon() {
        abandoned = true;
        stop();
    }

    private void stop() {
        link.stop();
        wireUp.fail();
        needAttention();
    }

    public void beginClose(long now) {
        link.stop();
        if (!toSelf && !released && wireUp.hasConnected()) {
            closing.leave(now, shared.options().connectionRetryTimeout().toNanos());
            watch(true);
            needAttention();
        }
    }

    /** Returns whether closing now might lose accepted messages. */
    public boolean isUndelivered() {
        return !released && !abandoned && closing.awaitsAck();
    }

    public void release() {
        if (!released) {
            released = true;
            link.stop();
            watch(false);
            // Closing an endpoint may poll its iface.
            worker.amDispatcher().deferDuring(lanes::close);
            if (amSender != null) {
                if (amSender.holdsRecords()) {
                    module.count(Counter.LINKS_CUT_SHORT);
                }
                amSender.close();
            }
            link.unmap();
            receiver.close();
        }
    }

    private void watch(boolean wanted) {
        if (wanted != watching && !toSelf) {
            watching = wanted;
            shared.plane().watch(peer.rank(), wanted ? 1 : -1);
            PeerExit exit = shared.plane().exit(peer.rank());
            if (wanted && exit != null) {
                closing.peerGone(exit);
            }
        }
    }

    public void sendToPeer(LinkMessage message) {
        if (!toSelf) {
            shared.plane().send(peer.rank(), message);
        }
    }

    void needAttention() {
        worker.attendTo(this);
    }

    /** UCT delivers a message to self inside the send, so only the deferred messages can push back. */
    boolean isCongested() {
        return toSelf && worker.amDispatcher().isFull();
    }

    public Route route(boolean ring) {
        String wiredBy = lanes.connectsToEndpoint() ? shared.plane().domainTo(peer.rank()) : null;
        return new Route(module.name(), module.plan().am().name(), lanes.device(), wiredBy, ring);
    }

    boolean isReady() {
        return amSender != null;
    }

    public boolean isToSelf() {
        return toSelf;
    }

    boolean takes(long cookie) {
        return cookie == this.cookie && !released;
    }

    public ProviderState shared() {
        return shared;
    }

    public UctModule module() {
        return module;
    }

    public PriorityLevel level() {
        return level;
    }

    public Peer peer() {
        return peer;
    }

    public LinkKey key() {
        return key;
    }

    LinkLanes lanes() {
        return lanes;
    }

    public UctLink link() {
        return link;
    }

    /** The link is ready, and not released. */
    OneSidedLink oneSided() {
        if (oneSided == null) {
            oneSided = new OneSidedLink(this, worker);
        }
        return oneSided;
    }

    public LinkReceiver receiver() {
        return receiver;
    }

    @Override
    public String toString() {
        return peer + " over " + link.route() + ": " + wireUp + ", " + (amSender == null ? 0 : amSender.accepted())
                + " active messages out and " + receiver.arrived() + " in";
    }
}
