import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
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
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The outline of a provider: this one lets a rank reach itself, one message at a time.
 *
 * <p>Run it with {@code scripts/jbtl run -n 1 examples/LoopbackProvider.java}.
 */
public class LoopbackProvider implements Component {
    public static void main(String[] args) {
        try (Btl btl = Btl.builder().component(new LoopbackProvider()).open()) {
            Context context = btl.context(0);
            context.onReceive(1, fragment -> {
                String text = new String(fragment.toByteArray(), StandardCharsets.UTF_8);
                System.out.println(text + " over " + fragment.endpoint().route().domain());
            });
            for (String text : List.of("one", "two")) {
                byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
                context.endpoint(btl.rank()).send(1, 0, bytes, 0, bytes.length);
            }
        }
    }

    @Override
    public String name() {
        return "loopback";
    }

    @Override
    public Provider discover(Params params, Job job) {
        return new Loopback(job.rank());
    }

    /** One rank's state, and its only module. */
    record Loopback(int rank) implements Provider, BtlModule {
        @Override
        public List<BtlModule> init(boolean uniform) {
            return List.of(this);
        }

        @Override
        public int contexts() {
            return 1;
        }

        @Override
        public byte[] address() {
            return new byte[0];
        }

        @Override
        public void start(Modex addresses) {}

        @Override
        public Worker openWorker(int context, Inbox inbox) {
            return new LoopbackWorker(inbox, new ArrayList<>());
        }

        @Override
        public void close() {}

        @Override
        public String name() {
            return "loopback";
        }

        @Override
        public long exclusivity() {
            return 0;
        }

        @Override
        public Optional<String> whyUnreachable(int peer) {
            return peer == rank ? Optional.empty() : Optional.of("it reaches only this rank");
        }
    }

    /** One context's links: one for each priority level in use. A real worker would serve them in that order. */
    record LoopbackWorker(Inbox inbox, List<Slot> links) implements Worker {
        @Override
        public Link connect(BtlModule module, Peer peer) {
            links.add(new Slot(inbox.port(module, peer)));
            return links.getLast();
        }

        @Override
        public int progress() {
            int work = 0;
            for (int i = 0; i < links.size(); i++) { // By index, since a handler may connect.
                work += links.get(i).deliver();
            }
            return work;
        }

        @Override
        public void beginClose() {}

        @Override
        public List<String> undelivered() {
            return links.stream().filter(link -> link.full).map(_ -> "a message to this rank").toList();
        }

        @Override
        public void close() {}
    }

    /** A queue of one message. The layer builds every form of sending on claim and commit. */
    static final class Slot implements Link {
        private static final int BYTES = 1024;

        private final MemorySegment memory = MemorySegment.ofArray(new byte[BYTES]);
        private final Port port;
        private boolean full;
        private int tag;
        private long header;
        private int length;

        Slot(Port port) {
            this.port = port;
        }

        int deliver() {
            if (!full) {
                return 0;
            }
            port.deliver(tag, header, memory, 0, length);
            full = false;
            return 1;
        }

        @Override
        public long tryClaim(int tag, long header, int length) {
            if (full) {
                return REFUSED;
            }
            this.tag = tag;
            this.header = header;
            this.length = length;
            return 0;
        }

        @Override
        public MemorySegment claimed() {
            return memory;
        }

        @Override
        public void commit() {
            full = true;
        }

        @Override
        public void abort() {}

        @Override
        public void abandon(PeerException cause) {
            full = false;
        }

        @Override
        public Limits limits() {
            return Limits.of(BYTES);
        }

        @Override
        public Route route() {
            return new Route("loopback", "slot", "heap");
        }

        @Override
        public boolean isReady() {
            return true;
        }
    }
}
