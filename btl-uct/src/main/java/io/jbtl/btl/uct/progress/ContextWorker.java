package io.jbtl.btl.uct.progress;

import io.jbtl.btl.uct.ProviderState;
import io.jbtl.btl.uct.UctModule;
import io.jbtl.btl.uct.link.ConnectionTable;
import io.jbtl.btl.uct.ring.RingPool;
import io.jbtl.btl.uct.rma.PendingTransfers;
import io.jbtl.btl.uct.rma.Registrar;
import io.jbtl.conn.ContextMailbox;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.ring.RingReader;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Worker;
import io.jbtl.uct.Sleeper;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One context's progress engine: it polls the levels, and sleeps. */
public final class ContextWorker implements Worker {
    /** After this many rounds in which only rings had work, a spinning caller looks at the rest less often. */
    private static final int QUIET_ROUNDS = 64;

    /** The spins that look only at the rings, for each that looks at everything. */
    private static final int SKIPS = 63;

    /** The most rounds in a row in which busy rings keep UCT from being polled. */
    private static final int MOST_UNPOLLED = 3;

    /** The next message often comes soon after the last, so this many spins stay with the rings a little longer. */
    private static final int WATCHES = 3;

    private static final long NAP_NANOS = 1_000_000;

    private final ProviderState shared;
    private final Registrar registrar;
    private final PendingTransfers transfers = new PendingTransfers();
    private final int index;
    private final Inbox inbox;
    private final ContextMailbox mailbox;
    private final Sleeper sleeper = new Sleeper();
    private final ConnectionTable connections;
    private final AmDispatcher amDispatcher;
    private final ControlEventHandler controlEvents;
    private final Map<UctModule, RingPool> ringPools = new HashMap<>();
    private PriorityLevel[] levels = {};
    private @Nullable RingReader firstRing;
    private int quietRounds;
    private int skips;
    private int emptySpins;
    private int unpolled;
    private int round;
    private int heldMessages;

    public ContextWorker(
            ProviderState shared,
            List<UctModule> modules,
            Registrar registrar,
            int index,
            Inbox inbox,
            ContextMailbox mailbox) {
        this.shared = shared;
        this.registrar = registrar;
        this.index = index;
        this.inbox = inbox;
        this.mailbox = mailbox;
        connections = new ConnectionTable(this, mailbox, modules);
        amDispatcher = new AmDispatcher(connections, modules, this::noteActivity);
        controlEvents = new ControlEventHandler(this, mailbox, connections, amDispatcher);
        mailbox.setOwner(controlEvents);
        mailbox.callAttention();
    }

    @Override
    public Link connect(BtlModule chosen, Peer peer) {
        UctModule module = (UctModule) chosen;
        int partner = peer.rank() == shared.job().rank()
                ? module.index()
                : module.partnerIn(shared.directory().entry(peer.rank())).orElseThrow();
        var key = new LinkKey(module.index(), index, partner, peer.context(), peer.level());
        return connections.findOrStart(peer.rank(), key).link();
    }

    @Override
    public int spin() {
        RingReader first = firstRing;
        if (first == null) {
            return progress();
        }
        int work;
        if (--skips < 0) {
            work = progress();
        } else {
            round++;
            if (emptySpins >= 1 && emptySpins <= WATCHES) {
                first.watchChain();
            }
            work = pollRings();
        }
        if (work != 0) {
            emptySpins = 0;
        } else if (emptySpins <= WATCHES && ++emptySpins == 1) {
            first.idleChain();
        }
        return work;
    }

    @Override
    public int progress() {
        skips = quietRounds == QUIET_ROUNDS ? SKIPS : 0;
        int others = mailbox.needsAttention() ? controlEvents.attend(true) : 0;
        others += amDispatcher.deliverDeferred();
        round++;
        int fromRings = pollRings();
        // The answer to a message in a ring should not wait for a native call that will probably find nothing.
        boolean poll = fromRings == 0 || ++unpolled > MOST_UNPOLLED;
        for (PriorityLevel level : levels) {
            others += poll ? level.pollUct() : 0;
            if (level.holdsAny()) {
                others += level.flushHeld();
                noteActivity();
            }
        }
        unpolled = poll ? 0 : unpolled;
        if (!transfers.isEmpty()) {
            others += transfers.progress();
            noteActivity();
        }
        if (others != 0) {
            noteActivity();
        } else if (quietRounds < QUIET_ROUNDS) {
            quietRounds++;
        }
        return fromRings + others;
    }

    private int pollRings() {
        int count = 0;
        for (RingReader ring = firstRing; ring != null; ring = ring.next) {
            count += ring.poll();
        }
        return count;
    }

    /** Notes that something other than a ring is in use, so that every spin looks at it. */
    private void noteActivity() {
        quietRounds = 0;
        skips = 0;
    }

    /** Chains the rings of all levels, higher levels first. */
    void chainRings() {
        RingReader next = null;
        for (PriorityLevel level : Arrays.asList(levels).reversed()) {
            for (RingReader ring : level.rings().reversed()) {
                ring.next = next;
                next = ring;
            }
        }
        firstRing = next;
    }

    @Override
    public void sleep(long nanos) {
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
    public void beginClose() {
        connections.beginClose();
    }

    @Override
    public List<String> undelivered() {
        List<String> links = connections.undelivered();
        return links.isEmpty() && amDispatcher.hasDeferred() ? List.of("messages to this rank itself") : links;
    }

    @Override
    public void close() {
        mailbox.setOwner(null);
        try {
            connections.releaseAll();
            transfers.progress();
            Arrays.stream(levels).forEach(PriorityLevel::close);
        } finally {
            sleeper.close();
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

    /** A message is held, and must not wait for ever if the application goes off to compute. */
    public void noteHeld() {
        heldMessages++;
        noteActivity();
        mailbox.alert();
    }

    /** Returns a number that changes with each message that is held. */
    int heldMessages() {
        return heldMessages;
    }

    /** Returns a number that changes with each progress. */
    public int round() {
        return round;
    }

    public AmDispatcher amDispatcher() {
        return amDispatcher;
    }

    ConnectionTable connections() {
        return connections;
    }

    /** Returns the open levels, in their order of service. */
    PriorityLevel[] levels() {
        return levels;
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
