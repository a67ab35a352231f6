package io.jbtl.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.Btl;
import io.jbtl.tck.LocalJob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Many threads on both ranks at once, through tiny rings and a transport that refuses and delays. */
@Timeout(120)
class StressTest {
    private static final int CHANNELS = 4;

    private static LocalJob job(int threads) {
        return LocalJob.of(2)
                .set("proxy_threads", threads)
                .set("proxy_ring_depth", 16)
                .set("proxy_queue_size", 4096)
                .set("btl_memory_eager_limit", 64)
                .set("btl_memory_retry_percent", 10)
                .set("btl_memory_delay_percent", 10);
    }

    @Test
    void eightPlatformThreadsLoseAndReorderNothing() {
        job(3).run(btl -> exchange(btl, Executors.newCachedThreadPool(), 8, 5_000));
    }

    @Test
    void tenThousandVirtualThreadsLoseAndReorderNothing() {
        job(1).run(btl -> exchange(btl, Executors.newVirtualThreadPerTaskExecutor(), 10_000, 5));
    }

    @Test
    void tenThousandBlockedReadersEachGetOneMessage() throws Exception {
        int readers = 10_000;
        AtomicIntegerArray seen = new AtomicIntegerArray(readers);
        try (Proxies job = new Proxies(2, it -> it);
                ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            Channel channel = job.get(1).channel(0);
            for (int i = 0; i < readers; i++) {
                var _ = pool.submit(
                        () -> seen.incrementAndGet((int) channel.receive().header()));
            }
            ProxyEndpoint endpoint = job.endpoint(0, 1);
            // A virtual sender gets a carrier only if the blocked readers have freed theirs.
            pool.submit(() -> {
                        for (int i = 0; i < readers; i++) {
                            endpoint.send(i, Proxies.NOTHING, 0, 0);
                        }
                        return null;
                    })
                    .get();
        }
        for (int i = 0; i < readers; i++) {
            assertThat(seen.get(i)).isOne();
        }
    }

    private static void exchange(Btl btl, ExecutorService pool, int senders, int each) throws Exception {
        try (Proxy proxy = Proxy.start(btl)) {
            List<Future<?>> all = new ArrayList<>();
            int[] next = new int[senders];
            for (int i = 0; i < CHANNELS; i++) {
                Channel channel = proxy.channel(i);
                all.add(pool.submit(() -> read(channel, senders / CHANNELS * each, next)));
            }
            for (int i = 0; i < senders; i++) {
                int sender = i;
                ProxyEndpoint endpoint = proxy.channel(i % CHANNELS).endpoint(1 - btl.rank(), i % 3 - 1);
                all.add(pool.submit(() -> write(endpoint, sender, each)));
            }
            for (Future<?> task : all) {
                task.get();
            }
            assertThat(next).containsOnly(each);
        } finally {
            pool.shutdownNow();
        }
    }

    private static Void write(ProxyEndpoint endpoint, int sender, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            byte[] bytes = payload(sender, i);
            long header = (long) sender << 32 | i;
            if (i % 64 == 3) {
                endpoint.sendAsync(header, bytes, 0, bytes.length).get();
            } else {
                endpoint.send(header, bytes, 0, bytes.length);
            }
        }
        return null;
    }

    private static Void read(Channel channel, int count, int[] next) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Message message = channel.receive();
            int sender = (int) (message.header() >> 32);
            if ((int) message.header() != next[sender]
                    || !Arrays.equals(message.data(), payload(sender, next[sender]))) {
                throw new AssertionError("expected number " + next[sender] + " of " + sender + ", not " + message);
            }
            next[sender]++;
        }
        return null;
    }

    private static byte[] payload(int sender, int number) {
        byte[] bytes = new byte[(sender + number * 7) % 150];
        Arrays.fill(bytes, (byte) (sender ^ number));
        return bytes;
    }
}
