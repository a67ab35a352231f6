package io.jbtl.btl.uct.control;

import io.jbtl.btl.uct.modex.Card;
import io.jbtl.btl.uct.modex.ControlAddress;
import io.jbtl.btl.uct.modex.ControlAddress.IfaceAddress;
import io.jbtl.btl.uct.modex.ProcessLocation;
import io.jbtl.btl.uct.modex.UctAddress;
import io.jbtl.conn.socket.SocketContact;
import io.jbtl.conn.transport.ConnectionTransport;
import io.jbtl.uct.Sleeper;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.UctIface;
import io.jbtl.uct.UctWorker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The ifaces that a rank keeps open from the start, and which of them reach a peer. Any thread may ask that; only the
 * service thread makes progress.
 */
public final class StandingIfaces {
    static final int AM_ID = 0;

    /** The port of a datagram that has come through a socket. */
    static final int SOCKET_PORT = Integer.MAX_VALUE;

    private static final int MAX_ROUNDS = 64;

    /** One of our ifaces and one of a peer's that UCT thinks can talk. */
    public record IfacePair(StandingIfaceSpec spec, UctIface iface, IfaceAddress published, int commonPrefixBits) {}

    /** Takes a control message, with the index of the iface on which it arrived. */
    interface Handler {
        void onMessage(int port, long address, int length);
    }

    private record Open(StandingIfaceSpec spec, UctIface iface, IfaceAddress published) {}

    private final List<Open> open = new ArrayList<>();
    private final UctWorker worker = new UctWorker();
    private final ControlAddress controlAddress;
    private final boolean socketsWireUp;
    private boolean allWake = true;

    /** The specs are in order of preference. {@code socketsWireUp} says whether the sockets are among the connection TLs. */
    StandingIfaces(
            List<StandingIfaceSpec> ifaces,
            long token,
            SocketContact sockets,
            boolean socketsWireUp,
            Sleeper sleeper,
            Handler handler) {
        this.socketsWireUp = socketsWireUp;
        try {
            ifaces.forEach(spec -> open.add(open(spec, sleeper, handler)));
            controlAddress = new ControlAddress(
                    token,
                    ProcessLocation.here(),
                    sockets,
                    open.stream().map(Open::published).toList());
        } catch (RuntimeException e) {
            worker.close();
            throw e;
        }
    }

    private Open open(StandingIfaceSpec spec, Sleeper sleeper, Handler handler) {
        Map<String, String> settings = new HashMap<>(spec.settings());
        if (spec.transport().equals("posix") || spec.transport().equals("sysv")) {
            // Each place in the queue has a buffer, which here need hold only a datagram.
            settings.put("MM_SEG_SIZE", "1024");
        } else if (spec.transport().startsWith("dc_") || spec.transport().startsWith("rc_")) {
            // The default queue pins over 30 MB on each card, used or not.
            settings.put("IB_RX_QUEUE_LEN", "256");
        }
        // An endpoint remembers its own failure, and its channel looks there.
        UctIface iface = UctIface.open(worker, spec.md(), spec.transport(), spec.device(), settings, (_, _) -> {});
        boolean listens = spec.role() != StandingIfaceSpec.Role.PROBE;
        if (listens) {
            int port = open.size();
            iface.setAmHandler(AM_ID, (address, length) -> handler.onMessage(port, address, length));
            iface.enableProgress();
            int fd = iface.eventFd();
            if (fd >= 0) {
                sleeper.add(fd);
            } else {
                allWake = false;
            }
        }
        UctAddress address = new UctAddress(iface.deviceAddress(), iface.address());
        return new Open(
                spec, iface, new IfaceAddress(spec.md().name(), spec.transport(), spec.device(), listens, address));
    }

    /** Returns the iface with the index that a {@link Handler} was given, or nothing for {@link #SOCKET_PORT}. */
    public Optional<StandingIfaceSpec> spec(int port) {
        return port == SOCKET_PORT
                ? Optional.empty()
                : Optional.of(open.get(port).spec());
    }

    /** Returns what this rank publishes. */
    public ControlAddress controlAddress() {
        return controlAddress;
    }

    /** Returns the pairs from one of our domains to one of the peer's over a transport, the likeliest first. */
    public List<IfacePair> pairs(String domain, String transport, ControlAddress peer, String peerDomain) {
        return pairs(
                spec -> spec.md().name().equals(domain) && spec.transport().equals(transport),
                peer,
                published -> published.domain().equals(peerDomain));
    }

    /** Returns the pair of one of our cards and one of the peer's, if UCT thinks that they can talk. */
    public Optional<IfacePair> pair(String transport, Card ours, ControlAddress peer, Card theirs) {
        return pairs(
                        spec -> spec.transport().equals(transport)
                                && ours.is(spec.md().name(), spec.device()),
                        peer,
                        published -> theirs.is(published.domain(), published.device()))
                .stream()
                .findFirst();
    }

    /** Returns whether the pairs that {@link #controlPairs} gives may wire up transports that connect to endpoints. */
    public boolean canWireUp(ControlAddress peer) {
        // A rank that named no such transport itself goes along with a peer that did.
        boolean choosy = socketsWireUp
                || open.stream().anyMatch(each -> each.spec().role() == StandingIfaceSpec.Role.CONNECTION);
        return wiresUpBySocket(peer)
                || !pairs(choosy ? StandingIfaceSpec.Role.CONNECTION : StandingIfaceSpec.Role.CONTROL, peer)
                        .isEmpty();
    }

    boolean wiresUpBySocket(ControlAddress peer) {
        return socketsWireUp && !peer.sockets().addresses().isEmpty();
    }

    /** Returns the pairs to try for control messages, in order. */
    List<IfacePair> controlPairs(ControlAddress peer) {
        List<IfacePair> pairs = pairs(StandingIfaceSpec.Role.CONNECTION, peer);
        return pairs.isEmpty() && !wiresUpBySocket(peer) ? pairs(StandingIfaceSpec.Role.CONTROL, peer) : pairs;
    }

    private List<IfacePair> pairs(StandingIfaceSpec.Role role, ControlAddress peer) {
        return pairs(spec -> spec.role() == role, peer, IfaceAddress::listens);
    }

    private List<IfacePair> pairs(
            Predicate<StandingIfaceSpec> ours, ControlAddress peer, Predicate<IfaceAddress> theirs) {
        List<IfacePair> pairs = new ArrayList<>();
        List<String> domains = new ArrayList<>();
        for (Open each : open) {
            StandingIfaceSpec spec = each.spec();
            if (ours.test(spec)
                    && (!spec.sameMachine() || controlAddress.location().sharesNamespacesWith(peer.location()))) {
                domains.add(spec.md().name());
                for (IfaceAddress published : peer.ifaces()) {
                    UctAddress address = published.address();
                    // A peer that has gone keeps its pairs, so that it counts as closed or failed, not as unreachable.
                    if (published.transport().equals(spec.transport())
                            && theirs.test(published)
                            && (each.iface().isReachable(address.device(), address.within())
                                    || each.iface().isGone(address.within()))) {
                        pairs.add(new IfacePair(
                                spec,
                                each.iface(),
                                published,
                                address.commonPrefixBits(each.published().address())));
                    }
                }
            }
        }
        pairs.sort(Comparator.comparingInt(
                        (IfacePair pair) -> domains.indexOf(pair.spec().md().name()))
                .thenComparingInt(pair -> -pair.commonPrefixBits()));
        return pairs.subList(0, Math.min(pairs.size(), ConnectionTransport.MAX_CHANNELS));
    }

    /** Takes what has arrived, and returns whether there was anything. */
    boolean progress() {
        int rounds = 0;
        while (rounds < MAX_ROUNDS && worker.progress() > 0) {
            rounds++;
        }
        return rounds > 0;
    }

    /** Returns whether the next message will end a sleep. */
    boolean arm() {
        boolean armed = allWake;
        for (int i = 0; i < open.size(); i++) {
            Open each = open.get(i);
            if (each.published().listens() && allWake) {
                armed &= each.iface().arm() == Ucs.OK;
            }
        }
        return armed;
    }

    boolean allWake() {
        return allWake;
    }

    void close() {
        worker.close();
    }
}
