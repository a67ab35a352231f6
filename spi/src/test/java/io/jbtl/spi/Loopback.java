package io.jbtl.spi;

import io.jbtl.params.Params;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Port;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.RemoteMemory;
import io.jbtl.spi.provider.Worker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A provider for one rank that talks to itself. A seed decides its delays, its refusals and each attachment's paths.
 */
final class Loopback implements Component, Provider, BtlModule, Worker, Link {
    static final Route ROUTE = new Route("loopback", "queue", "none");

    private static final Limits LIMITS = new Limits(64, 64, 96, 96);

    private record Message(int tag, long header, MemorySegment bytes) {}

    /** What became of each registration: null while it is open. */
    final List<String> fates = new ArrayList<>();

    /** Runs after each thing that takes effect. */
    Runnable observer = () -> {};

    /** Whether attachments may be direct or native. */
    boolean mixesPaths = true;

    Port port;

    private final Random random;
    private final List<LoopbackLane> lanes;
    private final List<MemorySegment> registered = new ArrayList<>();
    private final ArrayDeque<Message> messages = new ArrayDeque<>();
    private Inbox inbox;
    private Message claim;
    private int roundsToConnect;
    private boolean abandoned;

    Loopback(long seed) {
        random = new Random(seed);
        roundsToConnect = random.nextInt(20);
        lanes = Stream.of(false, true, true)
                .map(ordered -> new LoopbackLane(ordered, random, () -> observer.run()))
                .toList();
    }

    Btl open(Map<String, Object> values) {
        Params.Builder params = Params.builder().isolated();
        values.forEach(params::set);
        return Btl.builder()
                .params(params.build())
                .bootstrap(Bootstrap.of(0, 1, List::of))
                .component(this)
                .open();
    }

    @Override
    public int progress() {
        if (roundsToConnect > 0) {
            roundsToConnect--;
            return 1;
        }
        for (int turns = random.nextInt(6); turns > 0; turns--) {
            int which = random.nextInt(lanes.size() + 2);
            if (which < lanes.size()) {
                lanes.get(which).step();
            } else if (!messages.isEmpty()) {
                Message next = messages.remove();
                port.deliver(next.tag, next.header, next.bytes, 0, (int) next.bytes.byteSize());
                observer.run();
            }
        }
        return 1;
    }

    @Override
    public long tryClaim(int tag, long header, int length) {
        if (!isReady() || abandoned || messages.size() > 100 || random.nextInt(4) == 0) {
            return REFUSED;
        }
        claim = new Message(tag, header, MemorySegment.ofArray(new byte[length]));
        return 0;
    }

    @Override
    public MemorySegment claimed() {
        return claim.bytes;
    }

    @Override
    public void commit() {
        messages.add(claim);
    }

    @Override
    public void abort() {}

    @Override
    public void abandon(PeerException cause) {
        abandoned = true;
        messages.clear();
        lanes.forEach(lane -> lane.cancel(cause));
    }

    @Override
    public Optional<RemoteMemory> attach(byte[] grant, long size) {
        return mixesPaths
                ? Optional.of(lanes.get(random.nextInt(lanes.size())).reach(registered.get(grant[grant.length - 1])))
                : Optional.empty();
    }

    @Override
    public Optional<Memory> register(MemorySegment segment) {
        int index = registered.size();
        registered.add(segment);
        fates.add(null);
        return Optional.of(new Memory() {
            @Override
            public MemorySegment segment() {
                return segment;
            }

            // It is longer than a message.
            @Override
            public byte[] grant() {
                byte[] grant = new byte[200];
                grant[grant.length - 1] = (byte) index;
                return grant;
            }

            @Override
            public void abandon() {
                fates.set(index, "set aside");
            }

            @Override
            public void close() {
                fates.set(index, "closed");
            }
        });
    }

    @Override
    public Link connect(BtlModule module, Peer peer) {
        port = inbox.port(module, peer);
        return this;
    }

    @Override
    public Worker openWorker(int context, Inbox inbox) {
        this.inbox = inbox;
        return this;
    }

    @Override
    public boolean isReady() {
        return roundsToConnect == 0;
    }

    @Override
    public Limits limits() {
        return LIMITS;
    }

    @Override
    public Route route() {
        return ROUTE;
    }

    @Override
    public String name() {
        return "loopback";
    }

    @Override
    public Provider discover(Params params, Job job) {
        return this;
    }

    @Override
    public List<BtlModule> init(boolean uniform) {
        return List.of(this);
    }

    @Override
    public long exclusivity() {
        return 0;
    }

    @Override
    public Optional<String> whyUnreachable(int rank) {
        return Optional.empty();
    }

    @Override
    public int contexts() {
        return 1;
    }

    @Override
    public byte[] address() {
        return new byte[1];
    }

    @Override
    public void start(Modex addresses) {}

    @Override
    public void beginClose() {}

    @Override
    public List<String> undelivered() {
        return messages.isEmpty() ? List.of() : List.of(messages.size() + " messages");
    }

    @Override
    public void close() {}
}
