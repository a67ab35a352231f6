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
import io.jbtl.conn.link.LinkLifecycle;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.WireUpHandshake;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Limits;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One link on UCT. It owns the link's sending and receiving sides, and its wire-up. */
public final class Connection extends LinkLifecycle {
    private static final long SHORTAGE_REPORT_NANOS = 1_000_000_000;

    private final ContextWorker worker;
    private final ProviderState shared;
    private final UctModule module;
    private final PriorityLevel level;

    private final long cookie;

    private final LinkLanes lanes;
    private final UctLink link;
    private final LinkReceiver receiver;
    private final LinkWireUp wireUp;

    private @Nullable AmSender amSender;
    private @Nullable OneSidedLink oneSided;
    private long shortageReportedAt = System.nanoTime() - 2 * SHORTAGE_REPORT_NANOS;

    /**
     * A step of wire-up in which the service thread has met a shortage. That may be over by the program's next call, so
     * the call tries the step again, and fails only if it has to.
     */
    private @Nullable Runnable missedStep;

    public Connection(ContextWorker worker, UctModule module, int rank, LinkKey key, long cookie) {
        // What can fail comes before the layer is told of the link.
        PriorityLevel opened = worker.level(key.level());
        ModuleEntry theirs = worker.shared().directory().entry(rank).modules().get(key.peerModule());
        LinkLanes planned = new LinkLanes(worker.shared(), module, rank, theirs);
        Limits limits = module.modexEntry().limitsWith(theirs);
        super(worker, module, rank, key);
        this.worker = worker;
        this.shared = worker.shared();
        this.module = module;
        this.cookie = cookie;
        level = opened;
        lanes = planned;
        link = new UctLink(this, limits);
        ModulePlan.Rings rings = theirs.rings() ? module.plan().rings() : null;
        receiver = new LinkReceiver(this, port, rings == null ? null : new InboundRing(this, worker, rings));
        wireUp = new LinkWireUp(this, lanes, cookie);
    }

    @Override
    protected WireUpHandshake handshake() {
        return wireUp.handshake();
    }

    @Override
    protected void connectToSelf() {
        wireUp.connectToSelf();
    }

    /** Called by the wire-up once both ends have connected. */
    public void open(UctEp ep, long peerCookie) {
        amSender = new AmSender(this, worker, ep, peerCookie, link.limits());
        link.open(amSender);
        worker.registrar().noteInUse(lanes.cards().ours().domain());
        detectFailure(shared.options().detectsFailure());
        receiver.offerRing(0);
    }

    @Override
    protected void stopSending() {
        link.stop();
    }

    @Override
    protected long sent() {
        return amSender == null ? 0 : amSender.accepted();
    }

    @Override
    protected long arrived() {
        return receiver.arrived();
    }

    @Override
    protected boolean finishOwnWork() {
        Runnable step = missedStep;
        if (step != null && !worker.amDispatcher().isDeferring()) {
            missedStep = null;
            attempt(() -> {
                if (handshake().isUnderWay() && wireUp.tryPrepare()) {
                    step.run();
                }
            });
        }
        return link.flushControl();
    }

    @Override
    protected void deliverLast() {
        worker.amDispatcher().deliverAll(level);
        receiver.drain();
    }

    /** A network device that is down may come back, so wire-up waits for it as long as for a silent peer. */
    private boolean mayBeOutage(UctException failure) {
        return !shared.job().oneMachine()
                && failure.status() == Ucs.ERR_NO_DEVICE
                && wireUp.age() < shared.options().peerTimeout().toNanos();
    }

    @Override
    protected void attempt(Runnable step) {
        try {
            step.run();
        } catch (UctException | BtlException e) {
            if (e instanceof UctException cause && mayBeOutage(cause)) {
                shared.job().trace(20, () -> "will try " + peer() + " again: " + e.getMessage());
            } else if (!(e instanceof UctException cause && cause.isShortage()) || isToSelf()) {
                broke("it could not be connected: " + e.getMessage());
            } else if (worker.amDispatcher().isDeferring()) {
                missedStep = step;
            } else if (System.nanoTime() - shortageReportedAt > SHORTAGE_REPORT_NANOS) {
                // The peer is not at fault, so the call that waits fails, and the handshake tries again.
                shortageReportedAt = System.nanoTime();
                worker.inbox()
                        .report(new BtlException("cannot connect to " + peer() + " for now: " + e.getMessage(), e));
            }
        }
    }

    public void broke(int status) {
        broke("UCT reports '" + Ucs.describe(status) + "' on the connection to it");
    }

    @Override
    protected void free(boolean failed) {
        if (failed) {
            level.suspectQueues();
        }
        // Closing an endpoint may poll its iface.
        withoutHandlers(lanes::close);
        if (oneSided != null) {
            oneSided.close();
        }
        if (amSender != null) {
            if (amSender.holdsRecords()) {
                module.count(Counter.LINKS_CUT_SHORT);
            }
            amSender.close();
        }
        link.unmap();
        receiver.close();
    }

    /** Runs an action that may poll UCT, and keeps what arrives meanwhile for later. */
    public void withoutHandlers(Runnable action) {
        worker.withoutHandlers(action);
    }

    /** Returns the sender of active messages. The link is ready. */
    AmSender amSender() {
        return Objects.requireNonNull(amSender);
    }

    public LinkWireUp wireUp() {
        return wireUp;
    }

    public Route route(boolean ring) {
        String wiredBy = lanes.connectsToEndpoint() ? shared.plane().domainTo(peer().rank()) : null;
        return new Route(
                lanes.cards().ours().domain(),
                module.plan().am().name(),
                lanes.cards().ours().device(),
                wiredBy,
                ring);
    }

    public boolean takes(long cookie) {
        return cookie == this.cookie && !isReleased();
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

    public LinkLanes lanes() {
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
        return peer() + " over " + link.route() + ": " + wireUp + ", " + (amSender == null ? 0 : amSender.accepted())
                + " active messages out and " + receiver.arrived() + " in";
    }
}
