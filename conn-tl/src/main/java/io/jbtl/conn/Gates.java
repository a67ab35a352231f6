package io.jbtl.conn;

import io.jbtl.conn.Station.Door;
import io.jbtl.uct.Sleeper;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.UctIface;
import io.jbtl.uct.UctWorker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * The control plane's ifaces, and which of them reach a peer. Any thread may ask that; only the plane's own thread
 * makes progress.
 */
public final class Gates {
    static final int AM_ID = 0;

    private static final int MAX_ROUNDS = 64;

    /** One of our ifaces and one of a peer's that UCT thinks can talk. */
    public record Way(Gate gate, UctIface iface, Door door, int likeness) {}

    private record Open(Gate gate, UctIface iface, Door door) {}

    private final List<Open> open = new ArrayList<>();
    private final UctWorker worker = new UctWorker();
    private final Station station;
    private boolean allWake = true;

    /** {@code gates} are in order of preference. */
    Gates(List<Gate> gates, long token, Sleeper sleeper, BiConsumer<Gate, byte[]> receiver) {
        try {
            gates.forEach(gate -> open.add(open(gate, sleeper, receiver)));
            station = new Station(
                    token, Place.here(), open.stream().map(Open::door).toList());
        } catch (RuntimeException e) {
            worker.close();
            throw e;
        }
    }

    private Open open(Gate gate, Sleeper sleeper, BiConsumer<Gate, byte[]> receiver) {
        Map<String, String> settings = Gate.settingsFor(gate.transport());
        // An endpoint remembers its own failure, and its helper looks there.
        UctIface iface = UctIface.open(worker, gate.md(), gate.transport(), gate.device(), settings, (_, _) -> {});
        boolean listens = gate.role() != Gate.Role.PROBE;
        if (listens) {
            iface.setAmHandler(AM_ID, (address, length) -> receiver.accept(gate, Datagram.copy(address, length)));
            iface.enableProgress();
            int fd = iface.eventFd();
            if (fd >= 0) {
                sleeper.add(fd);
            } else {
                allWake = false;
            }
        }
        Address address = new Address(iface.deviceAddress(), iface.address());
        return new Open(gate, iface, new Door(gate.md().name(), gate.transport(), listens, address));
    }

    /** Returns what this rank publishes. */
    public Station station() {
        return station;
    }

    /** Returns the ways from one of our domains to one of the peer's over a transport, the likeliest first. */
    public List<Way> ways(String domain, String transport, Station peer, String peerDomain) {
        return ways(
                gate -> gate.md().name().equals(domain) && gate.transport().equals(transport),
                peer,
                door -> door.domain().equals(peerDomain));
    }

    /** Returns whether the ways that {@link #controlWays} gives may wire up transports that connect to endpoints. */
    public boolean canWireUp(Station peer) {
        // A rank that named no such transport itself goes along with a peer that did.
        boolean choosy = open.stream().anyMatch(each -> each.gate().role() == Gate.Role.CONNECTION);
        return !ways(choosy ? Gate.Role.CONNECTION : Gate.Role.CONTROL, peer).isEmpty();
    }

    /** Returns the ways to try for control messages, in order. */
    List<Way> controlWays(Station peer) {
        List<Way> ways = ways(Gate.Role.CONNECTION, peer);
        return ways.isEmpty() ? ways(Gate.Role.CONTROL, peer) : ways;
    }

    private List<Way> ways(Gate.Role role, Station peer) {
        return ways(gate -> gate.role() == role, peer, Door::listens);
    }

    private List<Way> ways(Predicate<Gate> ours, Station peer, Predicate<Door> theirs) {
        List<Way> ways = new ArrayList<>();
        List<String> domains = new ArrayList<>();
        for (Open each : open) {
            Gate gate = each.gate();
            if (ours.test(gate) && (!gate.sameMachine() || station.place().isNextTo(peer.place()))) {
                domains.add(gate.md().name());
                for (Door door : peer.doors()) {
                    Address address = door.address();
                    // A peer that has gone keeps its ways, so that it counts as closed or failed, not as unreachable.
                    if (door.transport().equals(gate.transport())
                            && theirs.test(door)
                            && (each.iface().isReachable(address.device(), address.within())
                                    || each.iface().isGone(address.within()))) {
                        ways.add(new Way(
                                gate,
                                each.iface(),
                                door,
                                address.likeness(each.door().address())));
                    }
                }
            }
        }
        ways.sort(Comparator.comparingInt(
                        (Way way) -> domains.indexOf(way.gate().md().name()))
                .thenComparingInt(way -> -way.likeness()));
        return ways.subList(0, Math.min(ways.size(), WireReader.MAX_ITEMS));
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
            if (each.door().listens() && allWake) {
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
