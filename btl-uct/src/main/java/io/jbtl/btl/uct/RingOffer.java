package io.jbtl.btl.uct;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * A reader's description of its ring. UCT cannot say how much a key maps, and a wrong address or size would make the
 * writer store outside it, hence the checksum. Numbers are big-endian.
 *
 * <pre>
 * | CRC-32 of the rest:4 | address:8 | size:4 | UCT's key |
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record RingOffer(long address, int size, byte[] key) {
    private static final int FIXED_BYTES = 16;

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(FIXED_BYTES + key.length);
        out.putInt(0).putLong(address).putInt(size).put(key);
        return out.putInt(0, checksum(out.array())).array();
    }

    /** Returns nothing if the bytes are damaged. */
    static Optional<RingOffer> decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length < FIXED_BYTES || in.getInt() != checksum(bytes)) {
            return Optional.empty();
        }
        return Optional.of(
                        new RingOffer(in.getLong(), in.getInt(), Arrays.copyOfRange(bytes, FIXED_BYTES, bytes.length)))
                .filter(offer -> offer.size >= Ring.MIN_SIZE
                        && offer.size <= Ring.MAX_SIZE
                        && Integer.bitCount(offer.size) == 1);
    }

    private static int checksum(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes, Integer.BYTES, bytes.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
