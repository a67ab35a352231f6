package io.jbtl.proxy;

import static io.jbtl.proxy.Proxies.BRIEF;
import static io.jbtl.proxy.Proxies.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.proxy.protocol.ProxyProtocol;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.PeerException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Closing, and peers that die, leave or misbehave. */
@Timeout(60)
class EndingsTest {
    private static Proxies tight() {
        return new Proxies(
                3,
                job -> job.set("proxy_queue_size", 1024)
                        .set("proxy_ring_depth", 4)
                        .set("proxy_drain_timeout", "200ms"));
    }

    @Test
    void closingDeliversWhatIsQueued() throws Exception {
        try (Proxies job = new Proxies(2, it -> it.set("proxy_queue_size", 256))) {
            ProxyEndpoint endpoint = job.endpoint(0, 1);
            for (int i = 0; i < 500; i++) {
                endpoint.send(i, NOTHING, 0, 0);
            }
            Proxy sender = job.get(0);
            Thread closer = Thread.startVirtualThread(sender::close);
            for (int i = 0; i < 500; i++) {
                assertThat(job.get(1).channel(0).receive().header()).isEqualTo(i);
            }
            closer.join();
            assertThatThrownBy(() -> endpoint.send(0, NOTHING, 0, 0)).hasMessageContaining("closed");
        }
    }

    @Test
    void closingGivesUpOnAPeerThatDoesNotRead() throws Exception {
        try (Proxies job = tight()) {
            ProxyEndpoint endpoint = job.endpoint(0, 1);
            Proxies.fill(endpoint, 64);
            var blocked =
                    Proxies.block(() -> endpoint.sendAsync(0, NOTHING, 0, 0).get());

            assertThatThrownBy(job.get(0)::close)
                    .isInstanceOf(PeerException.class)
                    .hasMessageContainingAll("rank 1 failed", "200 ms (proxy_drain_timeout)", "not reading")
                    .satisfies(e -> assertThat(e.getSuppressed()[0]).hasMessageContaining("4 messages"));
            assertThatThrownBy(blocked.result()::get).hasCauseInstanceOf(IllegalStateException.class);
            job.get(0).close();
        }
    }

    @Test
    void closingDoesNotWaitForACommandThatTimedOut() {
        try (Proxies job = tight()) {
            ProxyEndpoint unanswered = job.get(0).channel(0).endpoint(1).withTimeout(Proxies.BRIEF);
            assertThatThrownBy(unanswered::flush).isInstanceOf(WaitTimeoutException.class);
            assertThatCode(job.get(0)::close).doesNotThrowAnyException();
        }
    }

    @Test
    void aProxyThatStartsAfterItsContextDroppedTheGreetingIsStillReached() throws Exception {
        try (Proxies job = new Proxies(2, it -> it)) {
            job.get(0).channel(0).endpoint(1).send(7, NOTHING, 0, 0);
            Context late = job.btl(1).context(0);
            assertThatThrownBy(() -> Proxies.await(() -> late.progress() < 0)).hasMessageContaining("no handler");
            assertThat(job.get(1).channel(0).receive().header()).isEqualTo(7);
        }
    }

    @Test
    void aStartThatIsRefusedLeavesTheContextAsItWas() throws Exception {
        try (Proxies job = tight()) {
            Context context = job.btl(0).context(0);
            context.onReceive(ProxyProtocol.CREDIT, _ -> {});
            assertThatThrownBy(() -> job.get(0)).hasMessageContaining("has a handler");
            context.removeHandler(ProxyProtocol.CREDIT);
            job.endpoint(0, 1).send(7, NOTHING, 0, 0);
            assertThat(job.get(1).channel(0).receive().header()).isEqualTo(7);
        }
    }

    @Test
    void closingWakesEveryReaderAndKeepsWhatHasArrived() throws Exception {
        try (Proxies job = tight()) {
            Proxy proxy = job.get(1);
            job.endpoint(0, 1).send(5, NOTHING, 0, 0);
            job.endpoint(0, 1).flush();
            job.get(0).channel(1).endpoint(1).send(0, NOTHING, 0, 0);
            proxy.channel(1).receive();
            var readers = Stream.generate(() -> Proxies.block(proxy.channel(1)::receive))
                    .limit(20)
                    .toList();

            proxy.close();
            for (var reader : readers) {
                assertThatThrownBy(reader.result()::get).hasMessageContaining("closed");
            }
            assertThat(proxy.channel(0).receive().header()).isEqualTo(5);
            assertThatThrownBy(proxy.channel(3)::receive).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aDeadPeerEndsEveryWaitAndOthersCarryOn() throws Exception {
        try (Proxies job = tight()) {
            ProxyEndpoint doomed = job.endpoint(0, 1);
            Proxies.fill(doomed, 64);
            Channel channel = job.get(0).channel(0);
            var waits = List.of(
                    Proxies.block(channel::receive),
                    Proxies.block(channel::receive),
                    Proxies.block(() -> doomed.sendAsync(0, NOTHING, 0, 0).get()));

            job.memory.kill(1);
            for (var wait : waits) {
                assertThatThrownBy(wait.result()::get).rootCause().hasMessageContaining("rank 1 failed");
            }
            assertThatThrownBy(() -> job.get(0).channel(2).endpoint(1).send(0, NOTHING, 0, 0))
                    .isInstanceOf(PeerException.class);
            assertThatThrownBy(channel::receive).isInstanceOf(PeerException.class);

            job.get(0).acknowledgeFailure(1);
            assertThat(channel.poll(BRIEF)).isNull();
            job.endpoint(2, 0).send(8, NOTHING, 0, 0);
            assertThat(channel.receive().header()).isEqualTo(8);
            assertThatThrownBy(job.get(0)::close).hasMessageContainingAll("4 messages", "were not sent");
        }
    }

    @Test
    void aSenderThatWaitsForCreditLearnsThatThePeerHasClosed() throws Exception {
        try (Proxies job = tight()) {
            ProxyEndpoint endpoint = job.endpoint(0, 1);
            Proxies.fill(endpoint, 64);
            var blocked =
                    Proxies.block(() -> endpoint.sendAsync(0, NOTHING, 0, 0).get());
            job.get(1).close();
            job.btl(1).close();
            assertThatThrownBy(blocked.result()::get).rootCause().hasMessageContaining("rank 1 has closed");
        }
    }

    @Test
    void aContextThatBreaksUnderTheProxyEndsItsCalls() throws Exception {
        try (Proxies job = tight()) {
            ProxyEndpoint endpoint = job.get(0).channel(0).endpoint(1);
            var future = endpoint.sendAsync(0, NOTHING, 0, 0);
            var reader = Proxies.block(job.get(0).channel(0)::receive);
            job.memory.kill(0);
            assertThatThrownBy(future::get).hasMessageContaining("has stopped");
            assertThatThrownBy(reader.result()::get).hasMessageContaining("has stopped");
            assertThatThrownBy(job.get(0)::close).isInstanceOf(BtlException.class);
        }
    }

    record Forgery(int tag, long header, List<Integer> words) {}

    static Stream<Forgery> forgeries() {
        return Stream.of(
                new Forgery(ProxyProtocol.FIRST, 0, List.of(0)),
                new Forgery(ProxyProtocol.FIRST, 0, List.of(4, 0)),
                new Forgery(ProxyProtocol.FIRST, 0, List.of(-1, 0)),
                new Forgery(ProxyProtocol.FIRST, 0, List.of(0, -1)),
                new Forgery(ProxyProtocol.FIRST, 0, List.of(0, Integer.MAX_VALUE)),
                new Forgery(ProxyProtocol.FIRST, 0, List.of(0, 3, 7)),
                new Forgery(ProxyProtocol.MORE, 0, List.of(7)),
                new Forgery(ProxyProtocol.MORE, 1L << 32, List.of()),
                new Forgery(ProxyProtocol.CREDIT, 64, List.of(0)),
                new Forgery(ProxyProtocol.WELCOME, 0, List.of(0, 1, 64)),
                new Forgery(ProxyProtocol.WELCOME, 0, List.of(1)));
    }

    @ParameterizedTest
    @MethodSource("forgeries")
    void aMalformedMessageFailsItsSender(Forgery forgery) {
        try (Proxies job = tight()) {
            Channel channel = job.get(0).channel(0);
            ByteBuffer bytes = ByteBuffer.allocate(4 * forgery.words().size()).order(ByteOrder.nativeOrder());
            forgery.words().forEach(bytes::putInt);
            Context context = job.btl(1).context(0);
            context.endpoint(0).send(forgery.tag(), forgery.header(), bytes.array(), 0, bytes.capacity());
            assertThatThrownBy(channel::receive).hasMessageContaining("rank 1 failed: its proxy sent");
        }
    }

    @Test
    void aSenderThatIgnoresCreditFails() throws Exception {
        try (Proxies job = tight()) {
            Channel channel = job.get(0).channel(1);
            Context context = job.btl(1).context(0);
            for (int i = 0; i <= 1024 / ProxyProtocol.MESSAGE_OVERHEAD; i++) {
                context.endpoint(0)
                        .send(
                                ProxyProtocol.FIRST,
                                0,
                                new byte[ProxyProtocol.FIRST_PREFIX],
                                0,
                                ProxyProtocol.FIRST_PREFIX);
            }
            assertThatThrownBy(channel::receive).hasMessageContaining("beyond its credit");
        }
    }
}
