package io.jbtl.conn.liveness;

import io.jbtl.conn.MemoryTransport;
import io.jbtl.conn.transport.ControlChannel;
import io.jbtl.conn.transport.ControlTimeouts;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage.Hello;
import io.jbtl.conn.wireup.WireUpHandshake;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One rank's monitor of the other and the handshakes that share it, on a network that misbehaves from a seed. */
final class SimulatedRank {
    static final long MILLI = 1_000_000;
    static final ControlTimeouts TIMEOUTS =
            new ControlTimeouts(5 * MILLI, 20_000 * MILLI, "btl_uct_peer_timeout", true);

    /** What a channel to the peer really does. */
    enum Way {
        WORKS,
        REFUSES,
        SWALLOWS,
        /** It crosses a network, and refuses a connection until that is up. */
        DOWN
    }

    final List<byte[]> inFlight = new ArrayList<>();
    final List<FakeChannel> channels = new ArrayList<>();
    final Map<Integer, WireUpHandshake> links = new HashMap<>();
    final Map<Integer, Integer> connects = new HashMap<>();
    final PeerMonitor monitor;
    SimulatedRank peer;
    boolean dead;
    boolean networkUp;

    private final int rank;
    private final Random random;
    private final int faultPercent;

    SimulatedRank(int rank, List<Way> ways, Random random, int faultPercent) {
        this.rank = rank;
        this.random = random;
        this.faultPercent = faultPercent;
        ways.forEach(way -> channels.add(new FakeChannel(way)));
        MemoryTransport transport = new MemoryTransport(rank, Map.of()) {
            @Override
            public List<ControlChannel> channelsTo(int peerRank) {
                return List.copyOf(channels);
            }
        };
        monitor = new PeerMonitor(rank, 1 - rank, transport, TIMEOUTS, _ -> {}, 0);
    }

    private boolean fault() {
        return random.nextInt(100) < faultPercent;
    }

    void start(int level, long now) {
        if (links.putIfAbsent(level, new WireUpHandshake(new Link(level), now, TIMEOUTS.retry())) == null) {
            monitor.watch(1, now);
        }
    }

    void step(long now) {
        if (dead) {
            return;
        }
        for (int i = inFlight.size(); i > 0 && !inFlight.isEmpty(); i--) {
            if (!fault()) {
                byte[] bytes = inFlight.remove(random.nextInt(inFlight.size()));
                receive(ControlDatagram.decode(bytes, MemoryTransport.token(rank), 2), now);
            }
        }
        monitor.tick(now);
        for (WireUpHandshake link : links.values()) {
            if (monitor.exit() == null) {
                link.tick(now);
            } else {
                link.fail();
            }
        }
    }

    private void receive(ControlDatagram datagram, long now) {
        if (monitor.exit() == null) {
            monitor.onDatagram(datagram, 0, now);
            if (datagram.message() instanceof Hello hello) {
                start(hello.key().level(), now);
                links.get(hello.key().level()).onHello(hello, now);
            }
        }
    }

    boolean isSettled() {
        return dead || links.values().stream().noneMatch(WireUpHandshake::isUnderWay);
    }

    private final class Link implements WireUpHandshake.Actions {
        private final int level;

        Link(int level) {
            this.level = level;
        }

        @Override
        public boolean tryPrepare() {
            return true;
        }

        @Override
        public void sendHello(int stage, boolean resend) {
            monitor.send(rank, 1 - rank, new Hello(new LinkKey(0, 0, 0, 0, level), 0, stage, new byte[0]));
        }

        @Override
        public void connect(byte[] address) {
            connects.merge(level, 1, Integer::sum);
        }

        @Override
        public void open() {
            if (!connects.containsKey(level) || !peer.connects.containsKey(level)) {
                throw new AssertionError("level " + level + " opened before both ends had connected");
            }
        }
    }

    /** Fails the test if one that does not cross a network is dialled again. */
    final class FakeChannel implements ControlChannel {
        final Way way;
        boolean connected;
        boolean broken;
        boolean unflushed;
        boolean closed;
        boolean closedUnflushed;

        FakeChannel(Way way) {
            this.way = way;
        }

        @Override
        public String domain() {
            return "net";
        }

        @Override
        public boolean trySend(byte[] datagram) {
            if (closed && !crossesNetwork()) {
                throw new AssertionError("a closed channel was used");
            }
            broken |= !connected && (way == Way.REFUSES || (way == Way.DOWN && !networkUp));
            connected = true;
            if (broken || fault()) {
                return false;
            }
            unflushed = true;
            if (way != Way.SWALLOWS && !fault()) {
                peer.inFlight.add(datagram);
                if (fault()) {
                    peer.inFlight.add(datagram);
                }
            }
            return true;
        }

        @Override
        public boolean isFlushed() {
            unflushed &= random.nextBoolean();
            return !unflushed;
        }

        @Override
        public boolean isBroken() {
            return broken;
        }

        @Override
        public boolean crossesNetwork() {
            return way == Way.DOWN;
        }

        @Override
        public boolean isPeerPaused(long now) {
            return dead;
        }

        @Override
        public void close() {
            closed = true;
            closedUnflushed = unflushed;
            connected = false;
            broken = false;
        }
    }
}
