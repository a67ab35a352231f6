package io.jbtl.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class KeyTest {
    private static final Key KEY = new Key(0x01020304, 5, -2, 4096);

    @Test
    void version1StaysReadable() {
        byte[] stored = HexFormat.of().parseHex("4a4b00010102030400000005fffffffffffffffe000000000000100000000000");
        assertThat(Key.decode(sealed(stored))).isEqualTo(KEY);
        assertThat(KEY.encode()).isEqualTo(stored);
    }

    @Test
    void everyFlippedBitAndEveryOtherLengthIsRefused() {
        for (int bit = 0; bit < Key.BYTES * 8; bit++) {
            byte[] bytes = KEY.encode();
            bytes[bit / 8] ^= (byte) (1 << bit % 8);
            assertThatThrownBy(() -> Key.decode(bytes)).hasMessageContaining("damaged");
        }
        for (int length = 0; length < 2 * Key.BYTES; length++) {
            byte[] bytes = Arrays.copyOf(KEY.encode(), length);
            if (length != Key.BYTES) {
                assertThatThrownBy(() -> Key.decode(bytes)).hasMessageContaining("has " + length + " bytes");
            }
        }
    }

    @Test
    void aLaterVersionIsNamed() {
        byte[] bytes = KEY.encode();
        bytes[3] = 2;
        assertThatThrownBy(() -> Key.decode(sealed(bytes))).hasMessageContaining("version 2");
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
                Key key = Key.decode(sealed(bytes));
                assertThat(key.rank()).isNotNegative();
                assertThat(key.size()).isBetween(1L, Wire.MAX_REGION);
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
        crc.update(bytes, 0, Key.BYTES - 4);
        return ByteBuffer.wrap(bytes)
                .putInt(Key.BYTES - 4, (int) crc.getValue())
                .array();
    }
}
