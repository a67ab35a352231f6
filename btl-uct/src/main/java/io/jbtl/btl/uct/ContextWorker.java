package io.jbtl.btl.uct;

import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.btl.uct.rma.Registrar;
import io.jbtl.btl.uct.rma.Transfers;
import io.jbtl.conn.LinkMessage;
import io.jbtl.discovery.ModulePlan;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Worker;
import io.jbtl.uct.AmHandler;
import io.jbtl.uct.Sleeper;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctException;
import io.jbtl.uct.UctIface;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One context's progress engine: it polls the levels, takes the service thread's mail, and sleeps. */
final class ContextWorker implements Worker, Mailbox.Owner {
    /** Rounds of UCT's progress that are sure to take whatever had arrived before the first. */
    private static final int DRAINING_ROUNDS = 256;

    /** After this many rounds in which only rings had work, a spinning caller looks at the rest less often. */
    private static final int QUIET_ROUNDS = 64;

    /** The spins that look only at the rings, for each that looks at everything. */
    private static final int SKIPS = 63;

    /** The most rounds in a row in which busy rings keep UCT from being polled. */
    private static final int MOST_UNPOLLED = 3;

    private static final long NAP_NANOS = 1_000_000;

    private final Site site;
    private final List<UctModule> modules;
    private final Registrar registrar;
    private final Transfers transfers = new Transfers();
    private final int index;
    private final Inbox inbox;
    private final Mailbox mailbox;
    private final Sleeper sleeper = new Sleeper();
    private final Connections connections;
    private final Stash stash = new Stash();
    private final AmHandler deliver = this::deliver;
    private final Runnable helping = this::doBusiness;
    private final Map<UctModule, RingPool> ringPools = new HashMap<>();
    private Level[] levels = {};
    private @Nullable RingReader firstRing;
    private int quietRounds;
    private int skips;
    private int unpolled;
    private int round;
    private int heldMessages;
    private boolean borrowed;
    private boolean closing;

    ContextWorker(Site site, List<UctModule> modules, Registrar registrar, int index, Inbox inbox, Mailbox mailbox) {
        this.site = site;
        this.modules = modules;
        this.registrar = registrar;
        this.index = index;
        this.inbox = inbox;
        this.mailbox = mailbox;
        connections = new Connections(this, modules);
        mailbox.setOwner(this);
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
        if (--skips < 0 || first == null) {
            return progress();
        }
        round++;
        return first.pollChain();
    }

    @Override
    public int progress() {
        skips = quietRounds == QUIET_ROUNDS ? SKIPS : 0;
        int others = 0;
        if (!stash.isEmpty()) {
            others += stash.replay(deliver);
        }
        if (mailbox.needsAttention()) {
            others += attend(true);
        }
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

    /** Takes the mail, and gives each link with business its turn. */
    private int attend(boolean mayDeliver) {
        List<Mailbox.Mail> mail = mailbox.take();
        for (int i = 0; i < mail.size(); i++) {
            try {
                read(mail.get(i));
            } catch (UctException | BtlException e) {
                inbox.report(new BtlException("a peer could not be connected: " + e.getMessage(), e));
            }
        }
        long now = System.nanoTime();
        boolean more = connections.attend(now, mayDeliver);
        for (Level level : levels) {
            more |= level.holdsAny() || level.checkQueues(now, mayDeliver);
        }
        mailbox.setUnfinished(more);
        return mail.size();
    }

    private void read(Mailbox.Mail mail) {
        switch (mail) {
            case Mailbox.Message(int rank, LinkMessage message) -> {
                LinkMessage.Key key = message.key().mirrored();
                Connection connection = message instanceof LinkMessage.Hello && !closing
                        ? connections.findOrStart(rank, key)
                        : connections.find(rank, key);
                if (connection != null) {
                    connection.hear(message);
                }
            }
            case Mailbox.Gone(int rank) ->
                connections.all().stream()
                        .filter(connection -> connection.peer().rank() == rank)
                        .forEach(connection -> site.plane().fate(rank).ifPresent(connection::peerGone));
            case Mailbox.Fault(BtlException fault) -> inbox.report(fault);
        }
    }

    @Override
    public void help() {
        inbox.tryBorrow(helping);
    }

    /** What the service thread does while the application computes: all that progress does but run handlers. */
    private void doBusiness() {
        borrowed = true;
        try {
            attend(false);
            // A peer that is closing has only so much left to send, and waits until it is here.
            boolean receive = !stash.isFull() || connections.all().stream().anyMatch(Connection::awaitsLastMessages);
            for (Level level : levels) {
                for (int i = 0; i < DRAINING_ROUNDS && level.flushHeld() + (receive ? level.pollUct() : 0) > 0; i++) {
                    receive &= !stash.isFull();
                }
            }
            attend(false);
        } finally {
            borrowed = false;
        }
        if (connections.hasUnfinished()) {
            mailbox.remind();
        }
    }

    void onMessage(long address, int length) {
        Connection connection = length >= Records.COOKIE ? connections.find(Records.get(address)) : null;
        if (connection == null) {
            modules.forEach(module -> module.count(Counter.MESSAGES_REFUSED));
            return;
        }
        connection.inflow().arrive();
        if (borrowed || connection.isToSelf()) {
            stash.add(address, length);
            stir();
        } else {
            connection.inflow().deliver(address + Records.COOKIE, length - Records.COOKIE);
        }
    }

    private void deliver(long address, int length) {
        Connection connection = connections.find(Records.get(address));
        if (connection != null) {
            connection.inflow().deliver(address + Records.COOKIE, length - Records.COOKIE);
        }
    }

    /** Delivers what UCT holds for a level, because one of its links is about to end. */
    void deliverArrived(Level level) {
        for (int i = 0; i < DRAINING_ROUNDS; i++) {
            if (level.pollUct() == 0) {
                return;
            }
        }
    }

    void onError(long epHandle, int status) {
        for (Connection connection : connections.all()) {
            if (connection.lanes().has(epHandle)) {
                connection.broke(status);
            }
        }
    }

    /** Ends the links whose messages come through an iface that a dead peer has blocked. */
    void blocked(UctIface iface) {
        for (Connection connection : connections.all()) {
            if (connection.lanes().all().stream().map(Lane::ep).anyMatch(ep -> isOn(ep, iface))) {
                connection.broke("another rank died while it wrote to the UCT queue on " + iface
                        + " that they share, and blocked it. Rings, which are on by default, avoid that queue");
            }
        }
    }

    private static boolean isOn(@Nullable UctEp ep, UctIface iface) {
        return ep != null && ep.iface().equals(iface);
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
        if (stash.isEmpty()) {
            sleeper.sleep(most);
        }
    }

    @Override
    public void wake() {
        sleeper.wake();
    }

    @Override
    public void beginClose() {
        closing = true;
        long now = System.nanoTime();
        connections.all().forEach(connection -> connection.leave(now));
    }

    @Override
    public List<String> undelivered() {
        List<String> links = connections.all().stream()
                .filter(Connection::isUndelivered)
                .map(connection -> "no acknowledgement from " + connection)
                .toList();
        return links.isEmpty() && !stash.isEmpty() ? List.of("messages to this rank itself") : links;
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

    @Override
    public int activity() {
        return round + heldMessages;
    }

    /** Returns a number that changes with each progress. */
    int round() {
        return round;
    }

    boolean isStashFull() {
        return stash.isFull();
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
