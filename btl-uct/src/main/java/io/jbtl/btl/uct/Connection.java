package io.jbtl.btl.uct;

import io.jbtl.btl.uct.RankCard.Offer;
import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.conn.Fate;
import io.jbtl.conn.LinkMessage;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Port;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctException;
import org.jspecify.annotations.Nullable;

/** The life of one link, from wire-up to release. It owns the link's parts; they do the work. */
final class Connection {
    private final ContextWorker worker;
    private final Site site;
    private final UctModule module;
    private final Level level;
    private final Peer peer;
    private final LinkMessage.Key key;
    private final long cookie;
    private final boolean toSelf;
    private final Port port;
    private final Lanes lanes;
    private final UctLink link;
    private final Inflow inflow;
    private final WireUp wireUp;
    private final Parting parting = new Parting();
    private @Nullable Outbox outbox;
    private @Nullable OneSidedLink oneSided;
    private boolean watching;
    private boolean abandoned;
    private boolean released;

    Connection(ContextWorker worker, UctModule module, int rank, LinkMessage.Key key, long cookie) {
        this.worker = worker;
        this.site = worker.site();
        this.module = module;
        this.key = key;
        this.cookie = cookie;
        level = worker.level(key.level());
        peer = new Peer(rank, key.peerContext(), key.level());
        toSelf = rank == site.job().rank();
        Offer theirs = site.directory().card(rank).modules().get(key.peerModule());
        lanes = new Lanes(site, module.plan(), rank, theirs);
        link = new UctLink(this, module.offer().limitsWith(theirs));
        port = worker.inbox().port(module, peer);
        ModulePlan.Rings rings = theirs.rings() ? module.plan().rings() : null;
        inflow = new Inflow(
                this, port, rings == null ? null : new InboundRing(this, rings, worker.ringPool(module, rings)));
        wireUp = new WireUp(this, lanes, cookie);
    }

    void start() {
        if (toSelf) {
            attempt(wireUp::connectToSelf);
        } else {
            watch(true);
            site.plane().fate(peer.rank()).ifPresent(this::peerGone);
            needAttention();
        }
    }

    /** Called by the wire-up once both ends have connected. */
    void open(UctEp ep, long peerCookie) {
        outbox = new Outbox(this, worker, ep, peerCookie, link.limits());
        link.open(outbox);
        watch(site.options().detectsFailure() || parting.isLeaving());
        inflow.offerRing(0);
    }

    void hear(LinkMessage message) {
        if (abandoned) {
            if (!(message instanceof LinkMessage.Reset)) {
                tell(new LinkMessage.Reset(key));
            }
            return;
        }
        switch (message) {
            case LinkMessage.Hello hello -> {
                if (!released) {
                    attempt(() -> wireUp.heard(hello));
                }
            }
            case LinkMessage.Bye bye -> {
                link.stop();
                parting.peerLeaves(released ? 0 : bye.sent());
                acknowledge();
            }
            case LinkMessage.ByeAck _ -> parting.acknowledged();
            case LinkMessage.Reset _ -> {
                parting.reset();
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
        if (!abandoned && parting.takeBye(now)) {
            tell(new LinkMessage.Bye(key, outbox == null ? 0 : outbox.accepted()));
        }
        acknowledge();
        boolean over = abandoned || parting.isOver(inflow.arrived(), now);
        if (over && mayDeliver) {
            end();
            return false;
        }
        return !link.payOwed() || (!over && (wireUp.isUnderWay() || parting.isUnderWay()));
    }

    /** Returns whether the link has ended, but for the deliveries that only the application's progress may make. */
    boolean awaitsEnd(long now) {
        return !released && (abandoned || parting.isOver(inflow.arrived(), now));
    }

    boolean awaitsLastMessages() {
        return !released && parting.awaitsLastMessages();
    }

    private void acknowledge() {
        if (parting.takeAck(inflow.arrived())) {
            tell(new LinkMessage.ByeAck(key));
        }
    }

    private void end() {
        if (!abandoned) {
            worker.arrivals().deliverAll(level);
            inflow.drain();
            acknowledge();
            parting.failure(inflow.arrived()).ifPresentOrElse(this::fail, port::closed);
        }
        if (abandoned) {
            // The peer may live, and would otherwise go on sending to nobody.
            tell(new LinkMessage.Reset(key));
            level.suspectQueues();
        }
        release();
    }

    private void fail(String reason) {
        abandoned = true;
        port.failed(reason + " (endpoint to " + this + ")");
    }

    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (UctException | BtlException e) {
            broke("it could not be connected: " + e.getMessage());
        }
    }

    void broke(int status) {
        broke("UCT reports '" + Ucs.describe(status) + "' on the connection to it");
    }

    void broke(String reason) {
        parting.broke(reason, System.nanoTime());
        stop();
    }

    void peerGone(Fate fate) {
        if (watching || fate.inOrder()) {
            parting.peerGone(fate);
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
        wireUp.lose();
        needAttention();
    }

    void leave(long now) {
        link.stop();
        if (!toSelf && !released && wireUp.hasConnected()) {
            parting.leave(now, site.options().connectionRetryTimeout().toNanos());
            watch(true);
            needAttention();
        }
    }

    /** Returns whether closing now might lose accepted messages. */
    boolean isUndelivered() {
        return !released && !abandoned && parting.awaitsAck();
    }

    void release() {
        if (!released) {
            released = true;
            link.stop();
            watch(false);
            // Closing an endpoint may poll its iface.
            worker.arrivals().holdBackDuring(lanes::close);
            if (outbox != null) {
                if (outbox.holdsRecords()) {
                    module.count(Counter.LINKS_CUT_SHORT);
                }
                outbox.close();
            }
            link.unmap();
            inflow.close();
        }
    }

    private void watch(boolean wanted) {
        if (wanted != watching && !toSelf) {
            watching = wanted;
            site.plane().watch(peer.rank(), wanted ? 1 : -1);
            site.plane().fate(peer.rank()).filter(_ -> wanted).ifPresent(parting::peerGone);
        }
    }

    void tell(LinkMessage message) {
        if (!toSelf) {
            site.plane().send(peer.rank(), message);
        }
    }

    void needAttention() {
        worker.attendTo(this);
    }

    /** UCT delivers a message to self inside the send, so only the stash can push back. */
    boolean isCongested() {
        return toSelf && worker.arrivals().isFull();
    }

    Route route(boolean ring) {
        String wiredBy =
                lanes.connectsToEndpoint() ? site.plane().domainTo(peer.rank()).orElse(null) : null;
        return new Route(module.name(), module.plan().am().name(), lanes.device(), wiredBy, ring);
    }

    boolean isReady() {
        return outbox != null;
    }

    boolean isToSelf() {
        return toSelf;
    }

    boolean takes(long cookie) {
        return cookie == this.cookie && !released;
    }

    Site site() {
        return site;
    }

    UctModule module() {
        return module;
    }

    Level level() {
        return level;
    }

    Peer peer() {
        return peer;
    }

    LinkMessage.Key key() {
        return key;
    }

    Lanes lanes() {
        return lanes;
    }

    UctLink link() {
        return link;
    }

    /** The link is ready, and not released. */
    OneSidedLink oneSided() {
        if (oneSided == null) {
            oneSided = new OneSidedLink(this, worker);
        }
        return oneSided;
    }

    Inflow inflow() {
        return inflow;
    }

    @Override
    public String toString() {
        return peer + " over " + link.route() + ": " + wireUp + ", " + (outbox == null ? 0 : outbox.accepted())
                + " active messages out and " + inflow.arrived() + " in";
    }
}
