package io.jbtl.spi;

import io.jbtl.params.Params;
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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.IntPredicate;

/** A provider of one context, on which every peer echoes what it is sent. It records the calls that it gets. */
final class StubComponent implements Component, Provider {
    record StubModule(String name, long exclusivity, double latency, double bandwidth, IntPredicate reaches)
            implements BtlModule {
        StubModule(String name, long exclusivity, IntPredicate reaches) {
            this(name, exclusivity, 0, 0, reaches);
        }

        @Override
        public Optional<String> whyUnreachable(int rank) {
            return reaches.test(rank) ? Optional.empty() : Optional.of("no cable from " + name);
        }
    }

    final List<String> calls = new ArrayList<>();
    final List<String> undelivered = new ArrayList<>();
    String failingCall = "";

    private final String name;
    private final List<BtlModule> modules;
    private final Queue<Runnable> echoes = new ArrayDeque<>();

    StubComponent(String name, BtlModule... modules) {
        this.name = name;
        this.modules = List.of(modules);
    }

    static StubComponent reachingAll(String name) {
        return new StubComponent(name, new StubModule(name, 0, _ -> true));
    }

    private void record(String call) {
        calls.add(call);
        if (call.equals(failingCall)) {
            throw new BtlException(call + " of " + name + " broke");
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Provider discover(Params params, Job job) {
        record("discover");
        return this;
    }

    @Override
    public List<BtlModule> init(boolean uniform) {
        record("init");
        return modules;
    }

    @Override
    public int contexts() {
        return 1;
    }

    @Override
    public byte[] address() {
        record("address");
        return new byte[] {1};
    }

    @Override
    public void start(Modex addresses) {
        record("start");
    }

    @Override
    public Worker openWorker(int context, Inbox inbox) {
        record("openWorker");
        return new Worker() {
            @Override
            public Link connect(BtlModule module, Peer peer) {
                record("connect " + peer.rank());
                return new EchoLink(module.name(), inbox.port(module, peer));
            }

            @Override
            public int progress() {
                int count = echoes.size();
                for (int i = 0; i < count; i++) {
                    echoes.remove().run();
                }
                return count;
            }

            @Override
            public void beginClose() {
                record("beginClose");
            }

            @Override
            public List<String> undelivered() {
                return undelivered;
            }

            @Override
            public void close() {
                record("closeWorker");
            }
        };
    }

    @Override
    public void close() {
        record("close");
    }

    private final class EchoLink implements Link {
        /** Messages lie amid other bytes, as they do in a ring. */
        private static final int MARGIN = 16;

        private final String domain;
        private final Port port;
        private MemorySegment claimed;
        private Runnable echo;

        EchoLink(String domain, Port port) {
            this.domain = domain;
            this.port = port;
        }

        @Override
        public Limits limits() {
            return Limits.of(128);
        }

        @Override
        public Route route() {
            return new Route(domain, "echo", "none");
        }

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public long tryClaim(int tag, long header, int length) {
            MemorySegment data = MemorySegment.ofArray(new byte[length + 2 * MARGIN]);
            claimed = data;
            echo = () -> port.deliver(tag, header, data, MARGIN, length);
            return MARGIN;
        }

        @Override
        public MemorySegment claimed() {
            return claimed;
        }

        @Override
        public void commit() {
            echoes.add(echo);
        }

        @Override
        public void abort() {}

        @Override
        public void abandon(PeerException cause) {}
    }
}
