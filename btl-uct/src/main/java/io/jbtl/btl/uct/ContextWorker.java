package io.jbtl.btl.uct;

import io.jbtl.btl.uct.rma.Registrar;
import io.jbtl.btl.uct.rma.Transfers;
import io.jbtl.conn.LinkMessage;
import io.jbtl.discovery.plan.ModulePlan;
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
final class ContextWorker implements Worker {
    /** After this many rounds in which only rings had work, a spinning caller looks at the rest less often. */
    private static final int QUIET_ROUNDS = 64;

    /** The spins that look only at the rings, for each that looks at everything. */
    private static final int SKIPS = 63;

    /** The most rounds in a row in which busy rings keep UCT from being polled. */
    private static final int MOST_UNPOLLED = 3;

    /** The next message often comes soon after the last, so this many spins stay with the rings a little longer. */
    private static final int WATCHES = 3;

    private static final long NAP_NANOS = 1_000_000;

    private final Site site;
    private final Registrar registrar;
    private final Transfers transfers = new Transfers();
    private final int index;
    private final Inbox inbox;
    private final Mailbox mailbox;
    private final Sleeper sleeper = new Sleeper();
    private final Connections connections;
    private final Arrivals arrivals;
    private final Attendant attendant;
    private final Map<UctModule, RingPool> ringPools = new HashMap<>();
    private Level[] levels = {};
    private @Nullable RingReader firstRing;
    private int quietRounds;
    private int skips;
    private int emptySpins;
    private int unpolled;
    private int round;
    private int heldMessages;

    ContextWorker(Site site, List<UctModule> modules, Registrar registrar, int index, Inbox inbox, Mailbox mailbox) {
        this.site = site;
        this.registrar = registrar;
        this.index = index;
        this.inbox = inbox;
        this.mailbox = mailbox;
        connections = new Connections(this, modules);
        arrivals = new Arrivals(connections, modules, this::stir);
        attendant = new Attendant(this, mailbox, connections, arrivals);
        mailbox.setOwner(attendant);
        mailbox.callAttention();
    }

    @Override
    public Link connect(BtlModule chosen, Peer peer) {
        UctModule module = (UctModule) chosen;
        int partner = peer.rank() == site.job().rank()
                ? module.index()
                : module.partnerIn(site.directory().card(peer.rank())).orElseThrow();
        var key = new LinkMessage.Key(module.index(), index, partner, peer.context(), peer.level());
        return UctBtlComponent.translating(
                () -> connections.findOrStart(peer.rank(), key).link());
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
            work = emptySpins >= 1 && emptySpins <= WATCHES ? first.watchChain() : first.pollChain();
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
        int others = mailbox.needsAttention() ? attendant.attend(true) : 0;
        others += arrivals.deliverKept();
        round++;
        int fromRings = firstRing == null ? 0 : firstRing.pollChain();
        // The answer to a message in a ring should not wait for a native call that will probably find nothing.
        boolean poll = fromRings == 0 || ++unpolled > MOST_UNPOLLED;
        for (Level level : levels) {
            others += poll ? level.pollUct() : 0;
            if (level.holdsAny()) {
                others += level.flushHeld();
                stir();
            }
        }
        unpolled = poll ? 0 : unpolled;
        if (!transfers.isEmpty()) {
            others += transfers.progress();
            stir();
        }
        if (others != 0) {
            stir();
        } else if (quietRounds < QUIET_ROUNDS) {
            quietRounds++;
        }
        return fromRings + others;
    }

    /** Notes that something other than a ring is in use, so that every spin looks at it. */
    private void stir() {
        quietRounds = 0;
        skips = 0;
    }

    /** Chains the rings of all levels, higher levels first. */
    void chainRings() {
        RingReader next = null;
        for (Level level : Arrays.asList(levels).reversed()) {
            for (RingReader ring : level.rings().reversed()) {
                ring.chainTo(next);
                next = ring;
            }
        }
        firstRing = next;
    }

    @Override
    public void sleep(long nanos) {
        long most = nanos;
        for (Level level : levels) {
            if (!level.prepareToSleep()) {
                return;
            }
            most = level.allWake() ? most : Math.min(most, NAP_NANOS);
        }
        if (!arrivals.keepsAny()) {
            sleeper.sleep(most);
        }
    }

    @Override
    public void wakeUp() {
        sleeper.wake();
    }

    @Override
    public void beginClose() {
        attendant.beginClose();
    }

    @Override
    public List<String> undelivered() {
        List<String> links = connections.all().stream()
                .filter(Connection::isUndelivered)
                .map(connection -> "no acknowledgement from " + connection)
                .toList();
        return links.isEmpty() && arrivals.keepsAny() ? List.of("messages to this rank itself") : links;
    }

    @Override
    public void close() {
        mailbox.setOwner(null);
        try {
            connections.all().forEach(Connection::release);
            transfers.progress();
            Arrays.stream(levels).forEach(Level::close);
        } finally {
            sleeper.close();
        }
    }

    /** Returns a level, and opens it if this is its first use. */
    Level level(int number) {
        for (Level level : levels) {
            if (level.number() == number) {
                return level;
            }
        }
        Level level = new Level(this, number, sleeper);
        Level[] more = Arrays.copyOf(levels, levels.length + 1);
        more[levels.length] = level;
        Arrays.sort(more, Comparator.comparingInt(Level::order));
        levels = more;
        return level;
    }

    RingPool ringPool(UctModule module, ModulePlan.Rings settings) {
        return ringPools.computeIfAbsent(module, _ -> new RingPool(settings.maxPerContext()));
    }

    void attendTo(Connection connection) {
        connections.attendTo(connection);
        mailbox.callAttention();
    }

    /** A message is held, and must not wait for ever if the application goes off to compute. */
    void noteHeld() {
        heldMessages++;
        stir();
        mailbox.alert();
    }

    /** Returns a number that changes with each message that is held. */
    int heldMessages() {
        return heldMessages;
    }

    /** Returns a number that changes with each progress. */
    int round() {
        return round;
    }

    Arrivals arrivals() {
        return arrivals;
    }

    Connections connections() {
        return connections;
    }

    /** Returns the open levels, in their order of service. */
    Level[] levels() {
        return levels;
    }

    Site site() {
        return site;
    }

    Registrar registrar() {
        return registrar;
    }

    Transfers transfers() {
        return transfers;
    }

    Inbox inbox() {
        return inbox;
    }
}
