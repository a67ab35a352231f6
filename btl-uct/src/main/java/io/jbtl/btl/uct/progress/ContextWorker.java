package io.jbtl.btl.uct.progress;

import io.jbtl.btl.uct.ProviderState;
import io.jbtl.btl.uct.UctBtlComponent;
import io.jbtl.btl.uct.UctModule;
import io.jbtl.btl.uct.link.Connection;
import io.jbtl.btl.uct.ring.RingPool;
import io.jbtl.btl.uct.rma.PendingTransfers;
import io.jbtl.btl.uct.rma.Registrar;
import io.jbtl.btl.uct.wireup.LinkLane;
import io.jbtl.conn.ContextMailbox;
import io.jbtl.conn.link.PollingWorker;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.uct.Sleeper;
import io.jbtl.uct.UctIface;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The part of one context's progress that is UCT's own: it polls the priority levels, and sleeps on their ifaces. */
public final class ContextWorker extends PollingWorker<Connection> {
    /** A cookie's low bits are an index, and the rest is random, so that a stranger's message finds no link. */
    private static final int INDEX_MASK = (1 << 24) - 1;

    private static final long NAP_NANOS = 1_000_000;

    private final ProviderState shared;
    private final List<UctModule> modules;
    private final Registrar registrar;
    private final PendingTransfers transfers = new PendingTransfers();
    private final int index;
    private final Sleeper sleeper = new Sleeper();
    private final AmDispatcher amDispatcher;
    private final Map<UctModule, RingPool> ringPools = new HashMap<>();

    /** The open levels, in their order of service. */
    private PriorityLevel[] levels = {};

    public ContextWorker(
            ProviderState shared,
            List<UctModule> modules,
            Registrar registrar,
            int index,
            Inbox inbox,
            ContextMailbox mailbox) {
        super(shared.plane(), mailbox, inbox);
        this.shared = shared;
        this.modules = modules;
        this.registrar = registrar;
        this.index = index;
        amDispatcher = new AmDispatcher(this, modules, this::noteActivity);
        start();
    }

    @Override
    public Link connect(BtlModule chosen, Peer peer) {
        UctModule module = (UctModule) chosen;
        int partner = peer.rank() == shared.job().rank()
                ? module.index()
                : module.partnerIn(shared.directory().entry(peer.rank())).orElseThrow();
        var key = new LinkKey(module.index(), index, partner, peer.context(), peer.level());
        return findOrStart(peer.rank(), key).link();
    }

    @Override
    protected Connection create(int rank, LinkKey key) {
        if (all().size() > INDEX_MASK) {
            throw new BtlException("a context can have at most " + INDEX_MASK + " links");
        }
        long cookie = (ThreadLocalRandom.current().nextLong() & ~INDEX_MASK) | all().size();
        return UctBtlComponent.translating(() -> new Connection(this, modules.get(key.module()), rank, key, cookie));
    }

    /** Returns the link that the cookie on an active message names, or null if there is none. */
    @Nullable
    Connection find(long cookie) {
        int place = (int) cookie & INDEX_MASK;
        return place < all().size() && all().get(place).takes(cookie) ? all().get(place) : null;
    }

    @Override
    protected int pollTransport(boolean ringsFirst) {
        int work = amDispatcher.deliverDeferred() + (ringsFirst ? 0 : pollLevels());
        if (!transfers.isEmpty()) {
            work += transfers.progress();
            noteActivity();
        }
        return work;
    }

    private int pollLevels() {
        int work = 0;
        for (PriorityLevel level : levels) {
            work += level.pollUct();
        }
        return work;
    }

    @Override
    protected boolean tickTransport(long now, boolean mayDeliver) {
        boolean suspected = false;
        for (PriorityLevel level : levels) {
            suspected |= level.checkQueues(now, mayDeliver);
        }
        return suspected;
    }

    @Override
    protected int receiveAhead(boolean firstPoll) {
        // A peer that is closing has only so much left to send, and waits until it is here.
        return !amDispatcher.isFull() || (firstPoll && all().stream().anyMatch(Connection::awaitsLastMessages))
                ? pollLevels()
                : 0;
    }

    @Override
    public void withoutHandlers(Runnable action) {
        amDispatcher.deferDuring(action);
    }

    @Override
    protected void sleepOnTransport(long nanos) {
        // A follower keeps time, and no descriptor would wake it.
        long most = transfers.hasFollowers() ? Math.min(nanos, NAP_NANOS) : nanos;
        for (PriorityLevel level : levels) {
            if (!level.prepareToSleep()) {
                return;
            }
            most = level.allWake() ? most : Math.min(most, NAP_NANOS);
        }
        if (!amDispatcher.hasDeferred()) {
            sleeper.sleep(most);
        }
    }

    @Override
    public void wakeUp() {
        sleeper.wake();
    }

    @Override
    public boolean hasUndelivered() {
        return super.hasUndelivered() || amDispatcher.hasDeferred();
    }

    @Override
    public List<String> undelivered() {
        List<String> links = super.undelivered();
        return links.isEmpty() && amDispatcher.hasDeferred() ? List.of("messages to this rank itself") : links;
    }

    @Override
    protected void closeTransport() {
        try {
            transfers.progress();
            Arrays.stream(levels).forEach(PriorityLevel::close);
        } finally {
            sleeper.close();
        }
    }

    /** Ends the link of an endpoint that UCT has given up on. */
    void onEndpointError(long epHandle, int status) {
        for (Connection connection : all()) {
            if (connection.lanes().has(epHandle) && !connection.wireUp().isProving()) {
                connection.broke(status);
            }
        }
    }

    /** Ends the links whose messages come through an iface that a dead peer has blocked. */
    void onQueueBlocked(UctIface iface) {
        for (Connection connection : all()) {
            if (connection.lanes().all().stream()
                    .map(LinkLane::ep)
                    .anyMatch(ep -> ep != null && ep.iface().equals(iface))) {
                connection.broke("another rank died while it wrote to the UCT queue on " + iface
                        + " that they share, and blocked it. Rings, which are on by default, avoid that queue");
            }
        }
    }

    /** Returns a level, and opens it if this is its first use. */
    public PriorityLevel level(int number) {
        for (PriorityLevel level : levels) {
            if (level.number() == number) {
                return level;
            }
        }
        PriorityLevel level = new PriorityLevel(this, number, sleeper);
        PriorityLevel[] more = Arrays.copyOf(levels, levels.length + 1);
        more[levels.length] = level;
        Arrays.sort(more, Comparator.comparingInt(PriorityLevel::order));
        levels = more;
        return level;
    }

    public RingPool ringPool(UctModule module, ModulePlan.Rings settings) {
        return ringPools.computeIfAbsent(module, _ -> new RingPool(settings.maxPerContext()));
    }

    public AmDispatcher amDispatcher() {
        return amDispatcher;
    }

    public ProviderState shared() {
        return shared;
    }

    public Registrar registrar() {
        return registrar;
    }

    public PendingTransfers transfers() {
        return transfers;
    }

    public Inbox inbox() {
        return inbox;
    }
}
