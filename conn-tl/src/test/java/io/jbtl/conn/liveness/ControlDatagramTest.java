package io.jbtl.conn.liveness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class ControlDatagramTest {
    private static final long TOKEN = 0x1122334455667788L;
    private static final int RANKS = 8;
    private static final LinkKey KEY = new LinkKey(1, 2, 3, 4, -1);
    private static final List<ControlDatagram> SAMPLES = List.of(
            of(ControlDatagram.PING, null),
            of(ControlDatagram.PONG, null),
            of(ControlDatagram.GOODBYE, null),
            of(ControlDatagram.LINK, new LinkMessage.Bye(KEY, 1L << 40)),
            of(ControlDatagram.LINK, new LinkMessage.ByeAck(KEY)),
            of(ControlDatagram.LINK, new LinkMessage.Reset(KEY)),
            of(ControlDatagram.LINK, new LinkMessage.Hello(KEY, 1, 2, new byte[] {1, 2})));

    private static ControlDatagram of(int kind, LinkMessage message) {
        return new ControlDatagram(RANKS - 1, 0, 1, ControlDatagram.UNHEARD, kind, message);
    }

    @Test
    void everyKindSurvivesTheWire() {
        for (ControlDatagram sample : SAMPLES) {
            assertThat(ControlDatagram.decode(sample.encode(TOKEN), TOKEN, RANKS))
                    .usingRecursiveComparison()
                    .isEqualTo(sample);
        }
    }

    @Test
    void anotherJobAndARankOutsideThisOneAreRefused() {
        byte[] ping = SAMPLES.getFirst().encode(TOKEN);
        assertThatThrownBy(() -> ControlDatagram.decode(ping, TOKEN + 1, RANKS)).hasMessageContaining("another job");
        assertThatThrownBy(() -> ControlDatagram.decode(ping, TOKEN, RANKS - 1)).hasMessageContaining("outside 0 to 6");
    }

    @Test
    void nonsenseUnderARightChecksumGivesOurOwnErrorOrAMessageWithinBounds() {
        Random random = new Random(5);
        int refused = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] whole = SAMPLES.get(random.nextInt(SAMPLES.size())).encode(TOKEN);
            byte[] bytes = random.nextInt(4) == 0 ? Arrays.copyOf(whole, 4 + random.nextInt(2 * whole.length)) : whole;
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            CRC32 crc = new CRC32();
            crc.update(bytes, 0, bytes.length - 4);
            ByteBuffer.wrap(bytes).putInt(bytes.length - 4, (int) crc.getValue());
            try {
                ControlDatagram datagram = ControlDatagram.decode(bytes, TOKEN, RANKS);
                assertThat(datagram.from()).isBetween(0, RANKS - 1);
                assertThat(datagram.to()).isBetween(0, RANKS - 1);
                assertThat(datagram.encode(TOKEN)).isEqualTo(bytes);
            } catch (BtlException e) {
                assertThat(e).hasMessageContaining("wire-up message");
                refused++;
            }
        }
        assertThat(refused).isBetween(10_000, 19_999);
    }
}
