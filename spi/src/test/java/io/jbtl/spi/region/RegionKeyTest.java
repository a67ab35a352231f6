package io.jbtl.spi.region;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.onesided.RmaProtocol;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class RegionKeyTest {
    private static final RegionKey KEY = new RegionKey(0x01020304, 5, -2, 4096);

    @Test
    void version1StaysReadable() {
        byte[] stored = HexFormat.of().parseHex("4a4b00010102030400000005fffffffffffffffe000000000000100000000000");
        assertThat(RegionKey.decode(sealed(stored))).isEqualTo(KEY);
        assertThat(KEY.encode()).isEqualTo(stored);
    }

    @Test
    void everyFlippedBitAndEveryOtherLengthIsRefused() {
        for (int bit = 0; bit < RegionKey.BYTES * 8; bit++) {
            byte[] bytes = KEY.encode();
            bytes[bit / 8] ^= (byte) (1 << bit % 8);
            assertThatThrownBy(() -> RegionKey.decode(bytes)).hasMessageContaining("damaged");
        }
        for (int length = 0; length < 2 * RegionKey.BYTES; length++) {
            byte[] bytes = Arrays.copyOf(KEY.encode(), length);
            if (length != RegionKey.BYTES) {
                assertThatThrownBy(() -> RegionKey.decode(bytes)).hasMessageContaining("has " + length + " bytes");
            }
        }
    }

    @Test
    void aLaterVersionIsNamed() {
        byte[] bytes = KEY.encode();
        bytes[3] = 2;
        assertThatThrownBy(() -> RegionKey.decode(sealed(bytes))).hasMessageContaining("version 2");
    }

    /** The checksum is made right, so that the damage reaches the fields. */
    @Test
    void fuzzedKeysAreSoundOrRefusedWithOurOwnError() {
        Random random = new Random(4);
        int read = 0;
        int refused = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = KEY.encode();
            for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            }
            try {
                RegionKey key = RegionKey.decode(sealed(bytes));
                assertThat(key.rank()).isNotNegative();
                assertThat(key.size()).isBetween(1L, RmaProtocol.MAX_REGION);
                assertThat(key.encode()).isEqualTo(bytes);
                read++;
            } catch (BtlException e) {
                refused++;
            }
        }
        assertThat(read).isGreaterThan(1000);
        assertThat(refused).isGreaterThan(1000);
    }

    private static byte[] sealed(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, RegionKey.BYTES - 4);
        return ByteBuffer.wrap(bytes)
                .putInt(RegionKey.BYTES - 4, (int) crc.getValue())
                .array();
    }
}
