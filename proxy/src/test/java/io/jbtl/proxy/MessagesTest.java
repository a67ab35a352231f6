package io.jbtl.proxy;

import static io.jbtl.proxy.Proxies.BRIEF;
import static io.jbtl.proxy.Proxies.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Endpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class MessagesTest {
    private static Proxies tight() {
        return new Proxies(3, job -> job.set("proxy_queue_size", 1024).set("proxy_ring_depth", 4));
    }

    @Test
    void everyLengthArrivesWholeThroughTinyFragments() throws Exception {
        try (Proxies job = new Proxies(
                2,
                it -> it.set("btl_memory_eager_limit", 32)
                        .set("btl_memory_retry_percent", 30)
                        .set("proxy_queue_size", 300))) {
            byte[] bytes = new byte[303];
            new Random(1).nextBytes(bytes);
            for (int length = 0; length <= 300; length++) {
                job.endpoint(0, 1).send(-length, bytes, 3, length);
                Message message = job.get(1).channel(0).receive();
                assertThat(message.data()).isEqualTo(Arrays.copyOfRange(bytes, 3, 3 + length));
                assertThat(message.header()).isEqualTo(-length);
                assertThat(message.source()).isZero();
                assertThat(message.level()).isEqualTo(Endpoint.NO_LEVEL);
            }
        }
    }

    @Test
    void theBufferIsTheCallersAgainAtOnce() throws Exception {
        try (Proxies job = tight()) {
            byte[] bytes = {1};
            job.get(0).channel(0).endpoint(1).send(0, bytes, 0, 1);
            bytes[0] = 2;
            assertThat(job.get(1).channel(0).receive().data()).containsExactly(1);
        }
    }

    @Test
    void aRankReachesItself() throws Exception {
        try (Proxies job = tight()) {
            job.endpoint(1, 1).send(7, NOTHING, 0, 0);
            assertThat(job.get(1).channel(0).receive().header()).isEqualTo(7);
            assertThat(job.get(1).channel(0).poll(Duration.ZERO)).isNull();
        }
    }

    @Test
    void aSlowReaderHoldsBackOnlyItsOwnSenders() throws Exception {
        try (Proxies job = tight()) {
            int sent = Proxies.fill(job.endpoint(0, 1), 64);
            assertThat(sent).isEqualTo(1024 / 128 + 4);

            for (int i = 0; i < 100; i++) {
                job.get(0).channel(1).endpoint(1).send(i, new byte[64], 0, 64);
                assertThat(job.get(1).channel(1).receive().header()).isEqualTo(i);
                job.endpoint(0, 2).send(i, new byte[64], 0, 64);
                assertThat(job.get(2).channel(0).receive().header()).isEqualTo(i);
            }
            for (int i = 0; i < sent; i++) {
                assertThat(job.get(1).channel(0).receive().header()).isEqualTo(i);
            }
            assertThat(job.get(1).channel(0).poll(BRIEF)).isNull();
        }
    }

    @Test
    void anUrgentMessagePassesAFullRingAndAFullQueue() throws Exception {
        try (Proxies job = tight()) {
            Proxies.fill(job.endpoint(0, 1), 64);
            ProxyEndpoint urgent = job.get(0).channel(0).endpoint(1, 0);
            urgent.sendAsync(99, NOTHING, 0, 0).get();
            // The marker follows at the same level, so once it is here the urgent message is too.
            job.get(0).channel(1).endpoint(1, 0).send(0, NOTHING, 0, 0);
            job.get(1).channel(1).receive();

            Message first = job.get(1).channel(0).receive();
            assertThat(first.level()).isZero();
            assertThat(first.header()).isEqualTo(99);
        }
    }

    @Test
    void aSendThatTimesOutOrIsInterruptedIsNotSent() throws Exception {
        try (Proxies job = tight()) {
            ProxyEndpoint endpoint = job.endpoint(0, 1);
            int sent = Proxies.fill(endpoint, 64);
            assertThatThrownBy(() -> endpoint.withTimeout(BRIEF).send(-1, NOTHING, 0, 0))
                    .isInstanceOf(WaitTimeoutException.class)
                    .hasMessageContainingAll("rank 1 on channel 0", "not reading");
            var blocked =
                    Proxies.block(() -> endpoint.sendAsync(-2, NOTHING, 0, 0).get());
            blocked.thread().interrupt();
            assertThatThrownBy(blocked.result()::get).hasCauseInstanceOf(InterruptedException.class);

            for (int i = 0; i < sent; i++) {
                assertThat(job.get(1).channel(0).receive().header()).isEqualTo(i);
            }
            assertThat(job.get(1).channel(0).poll(BRIEF)).isNull();
        }
    }

    @Test
    void aFutureThatIsCancelledOrTimesOutWithdrawsItsCommand() throws Exception {
        try (Proxies job = tight()) {
            ProxyEndpoint early = job.get(0).channel(0).endpoint(1);
            assertThat(early.sendAsync(1, NOTHING, 0, 0).cancel(true)).isTrue();
            assertThatThrownBy(early.sendAsync(2, NOTHING, 0, 0).orTimeout(10, TimeUnit.MILLISECONDS)::get)
                    .hasCauseInstanceOf(TimeoutException.class);
            CompletableFuture<Void> kept = early.sendAsync(3, NOTHING, 0, 0);

            assertThat(job.get(1).channel(0).receive().header()).isEqualTo(3);
            assertThat(kept.cancel(true)).isFalse();
            kept.get();
        }
    }

    @Test
    void whatIsChainedToAFutureMayBlockOnTheProxy() throws Exception {
        try (Proxies job = tight()) {
            ProxyEndpoint early = job.get(0).channel(0).endpoint(1);
            CompletableFuture<Void> chained = early.sendAsync(1, NOTHING, 0, 0).thenRun(() -> {
                try {
                    early.sendAsync(2, NOTHING, 0, 0).get();
                } catch (InterruptedException | ExecutionException e) {
                    throw new AssertionError(e);
                }
            });
            assertThat(job.get(1).channel(0).receive().header()).isEqualTo(1);
            assertThat(job.get(1).channel(0).receive().header()).isEqualTo(2);
            chained.get();
        }
    }

    @Test
    void aMessageBeyondThePeersQueueIsRefusedAndTheRingGoesOn() throws Exception {
        try (Proxies job = new Proxies(2, it -> it.set(1, "proxy_queue_size", 100))) {
            ProxyEndpoint endpoint = job.endpoint(0, 1);
            for (int beforeAndAfterTheGreeting = 0; beforeAndAfterTheGreeting < 2; beforeAndAfterTheGreeting++) {
                assertThatThrownBy(() -> endpoint.send(0, new byte[101], 0, 101))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContainingAll("101 bytes", "proxy_queue_size is 100");
            }
            endpoint.send(0, new byte[100], 0, 100);
            assertThat(job.get(1).channel(0).receive().data()).hasSize(100);
        }
    }

    @Test
    void aChannelThatThePeerLacksIsNamed() throws Exception {
        try (Proxies job = new Proxies(2, it -> it.set(1, "proxy_channels", 1))) {
            job.get(1);
            assertThatThrownBy(() -> job.get(0).channel(2).endpoint(1).flush())
                    .isInstanceOf(BtlException.class)
                    .hasMessageContaining("proxy_channels is 1");
        }
    }

    @Test
    void ranksMayHaveDifferentThreadCounts() throws Exception {
        try (Proxies job = new Proxies(2, it -> it.set(0, "proxy_threads", 8).set(1, "proxy_threads", 3))) {
            List<Long> heard = new ArrayList<>();
            for (int channel = 0; channel < 4; channel++) {
                for (int from = 0; from < 2; from++) {
                    job.get(from).channel(channel).endpoint(1 - from).send(heard.size(), NOTHING, 0, 0);
                    heard.add(job.get(1 - from).channel(channel).receive().header());
                }
            }
            assertThat(heard).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L);
        }
    }

    @Test
    void wrongNumbersAreRefused() {
        try (Proxies job = tight()) {
            Proxy proxy = job.get(0);
            assertThatThrownBy(() -> proxy.channel(4)).hasMessageContaining("proxy_channels");
            assertThatThrownBy(() -> proxy.channel(0).endpoint(3)).hasMessageContaining("0 to 2");
            assertThatThrownBy(() -> proxy.channel(0).endpoint(1, 32)).hasMessageContaining("0 to 31");
            assertThatThrownBy(() -> proxy.channel(0).poll(Duration.ofSeconds(-1)))
                    .hasMessageContaining("negative");
            assertThatThrownBy(() -> proxy.channel(0).endpoint(1).send(0, new byte[4], 2, 3))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
    }
}
