package io.jbtl.conn;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Job;
import io.jbtl.uct.UctComponent;
import io.jbtl.uct.UctMd;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Two control planes on real UCX, over loopback. */
class ControlPlaneTest {
    private static final LinkMessage MESSAGE = new LinkMessage.Bye(new LinkMessage.Key(0, 0, 0, 0, -1), 3);

    private final UctMd tcp = UctComponent.list().stream()
            .filter(component -> component.mdNames().contains("tcp"))
            .findFirst()
            .orElseThrow()
            .openMd("tcp");

    private record Heard(BlockingQueue<Object> events) implements ControlPlane.Listener {
        Heard() {
            this(new LinkedBlockingQueue<>());
        }

        @Override
        public void onMessage(int rank, LinkMessage message) {
            events.add(message);
        }

        @Override
        public void onFate(int rank) {
            events.add(rank);
        }

        @Override
        public long onTick(long now) {
            return Long.MAX_VALUE;
        }

        @Override
        public void onFault(BtlException fault) {
            events.add(fault);
        }
    }

    @AfterEach
    void closeDomain() {
        tcp.close();
    }

    private ControlPlane plane(int rank) {
        Gate gate = new Gate(tcp, "tcp", "lo", false, Gate.Role.CONNECTION);
        return new ControlPlane(
                new Job("job", rank, 2, 2, true, 0), List.of(gate), new Timing(5_000_000, 1_000_000_000));
    }

    @Test
    void aMessageArrivesAndACloseIsAGoodbye() throws InterruptedException {
        Heard heard = new Heard();
        try (ControlPlane one = plane(1)) {
            try (ControlPlane zero = plane(0)) {
                zero.start(_ -> one.gates().station(), new Heard());
                one.start(_ -> zero.gates().station(), heard);
                zero.send(1, MESSAGE);
                assertThat(heard.events().poll(20, SECONDS)).isEqualTo(MESSAGE);
            }
            assertThat(heard.events().poll(20, SECONDS)).isEqualTo(0);
            assertThat(one.fate(0).orElseThrow().inOrder()).isTrue();
            assertThat(one.refused()).isZero();
        }
    }

    @Test
    void anotherJobIsRefusedAndCountedAndHearsOnlySilence() throws InterruptedException {
        Heard insider = new Heard();
        Heard stranger = new Heard();
        try (ControlPlane one = plane(1);
                ControlPlane zero = plane(0)) {
            Station real = one.gates().station();
            zero.start(_ -> new Station(real.token() + 1, real.place(), real.doors()), stranger);
            one.start(_ -> zero.gates().station(), insider);
            zero.watch(1, 1);
            zero.send(1, MESSAGE);
            assertThat(stranger.events().poll(20, SECONDS)).isEqualTo(1);
            assertThat(zero.fate(1).orElseThrow().reason()).contains("silent", "never answered");
            assertThat(one.refused()).isPositive();
            assertThat(insider.events()).isEmpty();
        }
    }
}
