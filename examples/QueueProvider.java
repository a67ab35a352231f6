import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Port;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.Worker;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;

/**
 * A whole provider. It joins one job's ranks, which are threads that share this object, through bounded queues.
 *
 * <p>{@code jbtl run -n 1 examples/QueueProvider.java} lets one rank talk to itself. QueueProviderTest runs several.
 */
public final class QueueProvider implements Component {
    static final Param<Integer> CONTEXTS = Param.integer("btl_queue_num_contexts", 4, 1, 64);
    private static final int DEPTH = 16;

    private static final Comparator<Peer> BY_LEVEL =
            Comparator.comparingInt(Peer::urgency).thenComparingInt(Peer::rank).thenComparingInt(Peer::context);

    private final Map<Integer, Rank> ranks = new ConcurrentHashMap<>();

    public static void main(String[] args) {
        try (Btl btl = Btl.builder().component(new QueueProvider()).open()) {
            Context context = btl.context(0);
            Endpoint self = context.endpoint(btl.rank());
            Queue<String> heard = new ArrayBlockingQueue<>(1);
            context.onReceive(1, fragment -> heard.add(new String(fragment.toByteArray(), UTF_8)));
            byte[] data = "hello".getBytes(UTF_8);
            self.send(1, /* header= */ 0, data, 0, data.length);
            while (heard.isEmpty()) {
                context.progressOrIdle();
            }
            System.out.println(heard.remove() + " over " + self.route().domain());
        }
    }

    @Override
    public String name() {
        return "queue";
    }

    @Override
    public Provider discover(Params params, Job job) {
        Rank rank = new Rank(job.rank(), params.get(CONTEXTS));
        ranks.put(job.rank(), rank);
        return rank;
    }

    private record Message(int tag, long header, MemorySegment payload) {}

    /** One rank's state, and its only module. */
    private final class Rank implements Provider, BtlModule {
        final int number;
        final List<QueueWorker> workers;

        Rank(int number, int contexts) {
            this.number = number;
            // All exist from the start, so that a peer can connect to a context that is not open yet.
            workers = IntStream.range(0, contexts)
                    .mapToObj(i -> new QueueWorker(this, i))
                    .toList();
        }

        @Override
        public List<BtlModule> init(boolean uniform) {
            return List.of(this);
        }

        @Override
        public int contexts() {
            return workers.size();
        }

        @Override
        public byte[] address() {
            return new byte[0]; // Ranks find each other in the map, which is full once they have exchanged addresses.
        }

        @Override
        public void start(Modex addresses) {}

        @Override
        public Worker openWorker(int context, Inbox inbox) {
            workers.get(context).inbox = inbox;
            return workers.get(context);
        }

        @Override
        public void close() {
            workers.forEach(QueueWorker::beginClose); // Peers may be waiting for a context that was never opened.
        }

        @Override
        public String name() {
            return "queue";
        }

        @Override
        public long exclusivity() {
            return 0;
        }

        @Override
        public Optional<String> whyUnreachable(int rank) {
            return ranks.containsKey(rank) ? Optional.empty() : Optional.of("it does not share this QueueProvider");
        }
    }

    /** One context's links. Peers add to them from their own threads. */
    private final class QueueWorker implements Worker {
        final Map<Peer, End> ends = new ConcurrentSkipListMap<>(BY_LEVEL);
        final Rank rank;
        final int context;
        volatile Inbox inbox;
        volatile boolean closing;

        QueueWorker(Rank rank, int context) {
            this.rank = rank;
            this.context = context;
        }

        End end(Peer peer) {
            return ends.computeIfAbsent(peer, _ -> new End(this, peer));
        }

        @Override
        public Link connect(BtlModule module, Peer peer) {
            return end(peer).join();
        }

        @Override
        public int progress() {
            int work = 0;
            for (End end : ends.values()) {
                work += end.join().deliver();
            }
            return work;
        }

        @Override
        public void beginClose() {
            closing = true;
        }

        @Override
        public List<String> undelivered() {
            return List.of(); // An accepted message is in its receiver's queue already.
        }

        @Override
        public void close() {}
    }

    /** One end of a link, with the queue of what the far end has sent. */
    private final class End implements Link {
        final Queue<Message> arrived = new ArrayBlockingQueue<>(DEPTH);
        final QueueWorker station;
        final Peer peer;
        volatile boolean abandoned;
        boolean ended;
        End far;
        Port port;
        Message claim;

        End(QueueWorker station, Peer peer) {
            this.station = station;
            this.peer = peer;
        }

        /** Only this end's own thread may ask for its port, so an end that the peer made waits for that. */
        End join() {
            if (port == null) {
                QueueWorker there = ranks.get(peer.rank()).workers.get(peer.context());
                far = there.end(new Peer(station.rank.number, station.context, peer.level()));
                port = station.inbox.port(station.rank, peer);
            }
            return this;
        }

        int deliver() {
            // Read before the queue, or a last message could slip in between the two looks.
            boolean closed = far.station.closing;
            int work = 0;
            for (; work < DEPTH && !ended && !arrived.isEmpty(); work++) {
                Message next = arrived.remove();
                port.deliver(next.tag, next.header, next.payload, 0, (int) next.payload.byteSize());
            }
            if (!ended && far.abandoned) {
                ended = true;
                port.failed("it gave this rank up");
            } else if (!ended && closed && arrived.isEmpty()) {
                ended = true;
                port.closed();
            }
            return work;
        }

        @Override
        public Limits limits() {
            return Limits.of(4096);
        }

        @Override
        public Route route() {
            return new Route("queue", "queue", "heap");
        }

        @Override
        public boolean isReady() {
            return far.station.inbox != null;
        }

        @Override
        public long tryClaim(int tag, long header, int length) {
            if (ended || !isReady() || far.station.closing || far.arrived.size() == DEPTH) {
                return REFUSED;
            }
            claim = new Message(tag, header, MemorySegment.ofArray(new byte[length]));
            return 0;
        }

        @Override
        public MemorySegment claimed() {
            return claim.payload;
        }

        @Override
        public void commit() {
            far.arrived.add(claim); // Nobody else adds, so the room is still there.
            far.station.inbox.wakeUp();
        }

        @Override
        public void abort() {}

        @Override
        public void abandon(PeerException cause) {
            ended = true;
            abandoned = true;
        }
    }
}
