package io.jbtl.btl.uct.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class RingOfferTest {
    private final byte[] bytes = new RingOffer(0x7000_1000L, 4096, new byte[] {1, 2, 3}).encode();

    @Test
    void anOfferSurvivesTheWire() {
        RingOffer offer = RingOffer.decode(bytes);
        assertThat(offer.address()).isEqualTo(0x7000_1000L);
        assertThat(offer.size()).isEqualTo(4096);
        assertThat(offer.key()).containsExactly(1, 2, 3);
    }

    @Test
    void anyFlippedBitOrMissingByteIsNoticed() {
        for (int bit = 0; bit < 8 * bytes.length; bit++) {
            byte[] damaged = bytes.clone();
            damaged[bit / 8] = (byte) (damaged[bit / 8] ^ (1 << (bit % 8)));
            assertRefused(damaged);
            assertRefused(Arrays.copyOf(bytes, bit / 8));
        }
    }

    @Test
    void aSizeThatNoRingHasIsRefused() {
        for (int size : new int[] {0, 128, 3000, Integer.MIN_VALUE}) {
            assertRefused(new RingOffer(4096, size, new byte[0]).encode());
        }
    }

    private static void assertRefused(byte[] offer) {
        assertThatThrownBy(() -> RingOffer.decode(offer)).isInstanceOf(BtlException.class);
    }
}
