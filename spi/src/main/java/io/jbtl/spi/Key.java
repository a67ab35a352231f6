package io.jbtl.spi;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * Names a region. It holds no address: the owner tells that to each holder that it has taken note of, so no key,
 * however damaged or old, can point a transport at memory. Numbers are big-endian.
 *
 * <pre>
 * | "JK" | version:2 | job:4 | rank:4 | generation:8 | size:8 | CRC-32 of all before:4 |
 * </pre>
 *
 * @param job a hash of the job's name
 * @param generation a number that the rank gives to no other region
 */
record Key(int job, int rank, long generation, long size) {
    static final int BYTES = 32;

    private static final short MAGIC = 0x4A4B;
    private static final short VERSION = 1;

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(BYTES).putShort(MAGIC).putShort(VERSION);
        out.putInt(job).putInt(rank).putLong(generation).putLong(size);
        return out.putInt(checksum(out.array())).array();
    }

    static Key decode(byte[] bytes) {
        if (bytes.length != BYTES) {
            throw damaged("it has " + bytes.length + " bytes, not " + BYTES);
        }
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (in.getShort() != MAGIC) {
            throw damaged("it is not one of jbtl's");
        }
        if (in.getInt(BYTES - Integer.BYTES) != checksum(bytes)) {
            throw damaged("its checksum is wrong");
        }
        short version = in.getShort();
        if (version != VERSION) {
            throw new BtlException("the key is of version " + version + ", and this rank reads " + VERSION
                    + ": run the same jbtl on every rank");
        }
        Key key = new Key(in.getInt(), in.getInt(), in.getLong(), in.getLong());
        if (key.rank < 0 || key.size <= 0 || key.size > Wire.MAX_REGION) {
            throw damaged("it claims " + key.size + " bytes at rank " + key.rank);
        }
        return key;
    }

    private static int checksum(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, BYTES - Integer.BYTES);
        return (int) crc.getValue();
    }

    private static BtlException damaged(String why) {
        return new BtlException("the key is damaged: " + why + ". Pass on the bytes of Region.key() unchanged");
    }
}
