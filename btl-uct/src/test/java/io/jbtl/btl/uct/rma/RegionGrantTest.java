package io.jbtl.btl.uct.rma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class RegionGrantTest {
    private final byte[] bytes = new RegionGrant(
                    42,
                    4096,
                    true,
                    List.of(
                            new RegionGrant.Offer("posix", RegionGrant.PUT, new byte[] {1, 2}),
                            new RegionGrant.Offer("cma", RegionGrant.GET, new byte[0])))
            .encode();

    @Test
    void aGrantSurvivesTheWire() {
        RegionGrant grant = RegionGrant.decode(bytes);
        assertThat(grant.address()).isEqualTo(4096);
        assertThat(grant.offerOf("posix").orElseThrow().key()).containsExactly(1, 2);
        assertThat(grant.encode()).isEqualTo(bytes);
    }

    @Test
    void aChangedByteIsNoticed() {
        for (int i = 0; i < bytes.length; i++) {
            byte[] damaged = bytes.clone();
            damaged[i]++;
            assertThatThrownBy(() -> RegionGrant.decode(damaged))
                    .hasMessageContaining(i < 2 ? "not one of jbtl's" : "checksum");
        }
    }

    @Test
    void nonsenseUnderARightChecksumGivesOnlyOurOwnErrors() {
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            byte[] damaged =
                    Arrays.copyOf(bytes, random.nextBoolean() ? bytes.length : 4 + random.nextInt(bytes.length + 8));
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            CRC32 crc = new CRC32();
            crc.update(damaged, 0, damaged.length - 4);
            ByteBuffer.wrap(damaged).putInt(damaged.length - 4, (int) crc.getValue());
            try {
                assertThat(RegionGrant.decode(damaged).offers()).hasSizeLessThan(damaged.length);
            } catch (BtlException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 4999);
    }
}
