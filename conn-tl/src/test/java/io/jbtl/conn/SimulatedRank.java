package io.jbtl.conn;

import io.jbtl.conn.LinkMessage.Hello;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One rank's contact with the other and the handshakes that share it, on a network that misbehaves from a seed. */
final class SimulatedRank {
    static final long MILLI = 1_000_000;
    static final Timing TIMING = new Timing(5 * MILLI, 20_000 * MILLI);

    /** What a way to the peer really does. */
    enum Way {
        WORKS,
        REFUSES,
        SWALLOWS
    }

    final List<byte[]> inFlight = new ArrayList<>();
    final List<FakeWire> wires = new ArrayList<>();
    final Map<Integer, Handshake> links = new HashMap<>();
    final Map<Integer, Integer> connects = new HashMap<>();
    final Contact contact;
    SimulatedRank peer;
    boolean dead;

    private final int rank;
    private final Random random;
    private final int faultPercent;

    SimulatedRank(int rank, List<Way> ways, Random random, int faultPercent) {
        this.rank = rank;
        this.random = random;
        this.faultPercent = faultPercent;
        ways.forEach(way -> wires.add(new FakeWire(way)));
        Helper helper = new Helper(List.copyOf(wires), TIMING.peerTimeout() / 4, 0);
        contact = new Contact(rank, token(1 - rank), helper, () -> true, TIMING, 0);
    }

    private static long token(int rank) {
        return 1000L + rank;
    }

    private boolean fault() {
        return random.nextInt(100) < faultPercent;
    }

    void start(int level, long now) {
        if (links.putIfAbsent(level, Handshake.start(now, TIMING.retry())) == null) {
            contact.watch(1, now);
        }
    }

    void step(long now) {
        if (dead) {
            return;
        }
        for (int i = inFlight.size(); i > 0 && !inFlight.isEmpty(); i--) {
            if (!fault()) {
                receive(Datagram.decode(inFlight.remove(random.nextInt(inFlight.size())), token(rank), 2), now);
            }
        }
        contact.tick(now);
        for (int level : List.copyOf(links.keySet())) {
            apply(level, contact.fate() == null ? new Handshake.Tick(now) : new Handshake.Lost());
        }
    }

    private void receive(Datagram datagram, long now) {
        if (contact.fate() == null) {
            contact.heard(datagram, null, now);
            if (datagram.body() instanceof Datagram.Carried(Hello hello)) {
                start(hello.key().level(), now);
                apply(hello.key().level(), new Handshake.Heard(hello.stage()));
            }
        }
    }

    private void apply(int level, Handshake.Event event) {
        Handshake.Step step = links.get(level).on(event);
        links.put(level, step.next());
        for (Handshake.Effect effect : step.effects()) {
            switch (effect) {
                case CONNECT -> connects.merge(level, 1, Integer::sum);
                case SEND_HELLO ->
                    contact.send(new Datagram.Carried(new Hello(
                            new LinkMessage.Key(0, 0, 0, 0, level), step.next().stage(), 7, List.of())));
                case OPEN -> {
                    if (!connects.containsKey(level) || !peer.connects.containsKey(level)) {
                        throw new AssertionError("level " + level + " opened before both ends had connected");
                    }
                }
            }
        }
    }

    boolean isSettled() {
        return dead
                || links.values().stream().allMatch(s -> s instanceof Handshake.Ready || s instanceof Handshake.Failed);
    }

    /** Fails the test if it is touched after its release. */
    final class FakeWire implements Wire {
        final Way way;
        boolean used;
        boolean unflushed;
        boolean closed;
        boolean closedUnflushed;

        FakeWire(Way way) {
            this.way = way;
        }

        private void touch() {
            if (closed) {
                throw new AssertionError("a released helper endpoint was used");
            }
        }

        @Override
        public String domain() {
            return "net";
        }

        @Override
        public boolean trySend(byte[] datagram) {
            touch();
            used = true;
            if (way == Way.REFUSES || fault()) {
                return false;
            }
            unflushed = true;
            if (way == Way.WORKS && !fault()) {
                peer.inFlight.add(datagram);
                if (fault()) {
                    peer.inFlight.add(datagram);
                }
            }
            return true;
        }

        @Override
        public boolean isFlushed() {
            touch();
            unflushed &= random.nextBoolean();
            return !unflushed;
        }

        @Override
        public boolean isBroken() {
            touch();
            return used && way == Way.REFUSES;
        }

        @Override
        public void close() {
            touch();
            closed = true;
            closedUnflushed = unflushed;
        }
    }
}
