package io.jbtl.integration.proxy;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.integration.harness.UcxVersion;
import io.jbtl.proxy.Channel;
import io.jbtl.proxy.Message;
import io.jbtl.proxy.Proxy;
import io.jbtl.proxy.ProxyEndpoint;
import io.jbtl.proxy.ProxyRegion;
import io.jbtl.proxy.ProxyRemoteRegion;
import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.Btl;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The proxy on UCT, between two processes that both send at once. */
@Tag("slow")
class ProxyTest {
    private static final Map<String, String> TWO_THREADS = Map.of(
            "proxy_threads",
            "2",
            "btl_uct_num_contexts_per_module",
            "2",
            "btl_nio_num_contexts",
            "2",
            "proxy_channels",
            "2");

    @TestFactory
    Stream<DynamicTest> manyThreads() {
        return new CaseMatrix(2)
                .add(
                        "8 platform threads",
                        ForcedTransport.MAIN,
                        TWO_THREADS,
                        (btl, transport) -> exchange(btl, transport, Executors.newCachedThreadPool(), 8, 2_000))
                .add(
                        "10,000 virtual threads",
                        ForcedTransport.MAIN,
                        (btl, transport) ->
                                exchange(btl, transport, Executors.newVirtualThreadPerTaskExecutor(), 10_000, 3))
                .add("one-sided commands keep their order", ForcedTransport.MAIN, (btl, _) -> oneSided(btl))
                .tests(UcxVersion.RECENT);
    }

    private static void exchange(Btl btl, ForcedTransport transport, ExecutorService pool, int senders, int each)
            throws Exception {
        try (Proxy proxy = Proxy.start(btl);
                pool) {
            int peer = 1 - btl.rank();
            int[] next = new int[senders];
            List<Future<?>> all = new ArrayList<>();
            for (int i = 0; i < 2; i++) {
                Channel channel = proxy.channel(i);
                all.add(pool.submit(() -> read(channel, senders / 2 * each, next)));
            }
            for (int i = 0; i < senders; i++) {
                int sender = i;
                ProxyEndpoint endpoint = proxy.channel(i % 2).endpoint(peer, i % 3 - 1);
                all.add(pool.submit(() -> write(endpoint, sender, each)));
            }
            for (Future<?> task : all) {
                task.get();
            }
            assertThat(next).containsOnly(each);
            transport.assertCarried(proxy.channel(0).endpoint(peer).route());
            RankSupport.barrier();
        }
    }

    private static Void write(ProxyEndpoint endpoint, int sender, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            byte[] bytes = payload(sender, i);
            endpoint.send((long) sender << 32 | i, bytes, 0, bytes.length);
        }
        return null;
    }

    private static Void read(Channel channel, int count, int[] next) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Message message = channel.receive();
            int sender = (int) (message.header() >> 32);
            int number = next[sender]++;
            if ((int) message.header() != number || !Arrays.equals(message.data(), payload(sender, number))) {
                throw new AssertionError("expected number " + number + " of " + sender + ", not " + message);
            }
        }
        return null;
    }

    private static byte[] payload(int sender, int number) {
        byte[] bytes = new byte[(sender + number) % 500 == 0 ? 100_000 : (sender + number) % 200];
        Arrays.fill(bytes, (byte) (sender ^ number));
        return bytes;
    }

    private static void oneSided(Btl btl) throws Exception {
        int threads = 50;
        int words = 2_000;
        try (Proxy proxy = Proxy.start(btl);
                ProxyRegion mine = proxy.allocate(8L * (1 + threads * words))) {
            Channel channel = proxy.channel(0);
            ProxyEndpoint peer = channel.endpoint(1 - btl.rank());
            peer.send(0, mine.key(), 0, mine.key().length);
            try (ProxyRemoteRegion theirs = peer.unpack(channel.receive().data());
                    ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
                List<Future<?>> all = new ArrayList<>();
                for (int i = 0; i < threads; i++) {
                    long offset = 8L * (1 + i * words);
                    all.add(pool.submit(() -> putAndReadBack(theirs, offset, words)));
                }
                for (Future<?> task : all) {
                    task.get();
                }
                peer.send(0, new byte[0], 0, 0);
                channel.receive();
                assertThat(mine.segment().get(JAVA_LONG, 0)).isEqualTo(2L * threads);
            }
            RankSupport.barrier();
        }
    }

    private static Void putAndReadBack(ProxyRemoteRegion theirs, long offset, int words) throws Exception {
        long[] there = new long[words];
        long[] back = new long[words];
        Arrays.fill(there, offset);
        Future<?> put = theirs.putWithSignalAsync(offset, MemorySegment.ofArray(there), theirs, 0, 1);
        theirs.get(offset, MemorySegment.ofArray(back));
        put.get();
        assertThat(back).isEqualTo(there);
        assertThat(theirs.atomicLong(AtomicOp.ADD, 0, 1)).isPositive();
        return null;
    }
}
