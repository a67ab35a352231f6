package io.jbtl.conn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DatagramTest {
    private static final long TOKEN = 0x1122334455667788L;
    private static final int RANKS = 8;
    private static final LinkMessage.Key KEY = new LinkMessage.Key(1, 2, 3, 4, -1);
    private static final List<Datagram.Body> BODIES = List.of(
            Datagram.Signal.PING,
            Datagram.Signal.PONG,
            Datagram.Signal.GOODBYE,
            new Datagram.Carried(new LinkMessage.Bye(KEY, 1L << 40)),
            new Datagram.Carried(new LinkMessage.ByeAck(KEY)),
            new Datagram.Carried(new LinkMessage.Reset(KEY)),
            new Datagram.Carried(new LinkMessage.Hello(
                    KEY,
                    Handshake.Stage.CONNECTED,
                    -5,
                    List.of(new LinkMessage.LaneAddress("rc_verbs", new Address(new byte[18], new byte[] {1, 2}))))));

    private static byte[] encode(int rank, Datagram.Body body) {
        return new Datagram(rank, 1, Datagram.UNHEARD, body).encode(TOKEN);
    }

    @Test
    void everyKindSurvivesTheWire() {
        for (Datagram.Body body : BODIES) {
            byte[] bytes = encode(7, body);
            Datagram decoded = Datagram.decode(bytes, TOKEN, RANKS);
            assertThat(decoded.body()).usingRecursiveComparison().isEqualTo(body);
            assertThat(decoded.encode(TOKEN)).isEqualTo(bytes);
        }
    }

    @Test
    void anotherJobAndARankOutsideThisOneAreRefused() {
        assertThatThrownBy(() -> Datagram.decode(encode(1, Datagram.Signal.PING), TOKEN + 1, RANKS))
                .hasMessageContaining("another job");
        assertThatThrownBy(() -> Datagram.decode(encode(RANKS, Datagram.Signal.PING), TOKEN, RANKS))
                .hasMessageContaining("outside 0 to 7");
    }

    @Test
    void damageGivesOurOwnErrorOrAMessageWithinBounds() {
        Random random = new Random(5);
        int refused = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] whole = encode(3, BODIES.get(random.nextInt(BODIES.size())));
            byte[] bytes = random.nextInt(4) == 0 ? Arrays.copyOf(whole, 1 + random.nextInt(2 * whole.length)) : whole;
            for (int flips = random.nextInt(3); flips >= 0; flips--) {
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            }
            try {
                Datagram datagram = Datagram.decode(bytes, TOKEN, RANKS);
                assertThat(datagram.rank()).isBetween(0, RANKS - 1);
                assertThat(datagram.encode(TOKEN).length).isLessThan(3 * bytes.length);
            } catch (BtlException e) {
                assertThat(e).hasMessageContaining("wire-up message is damaged");
                refused++;
            }
        }
        assertThat(refused).isBetween(10_000, 19_999);
    }
}
