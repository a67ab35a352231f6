package io.jbtl.bootstrap.directory;

import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * One rank's part of one exchange, as it lies in the job directory. Numbers are big-endian.
 *
 * <pre>
 * 0       4         8          12       16               20
 * | magic | version | job size | length | CRC-32 of data | data ...
 * </pre>
 */
final class ModexFile {
    static final int MAX_DATA = 16 << 20;
    private static final int HEADER = 20;
    static final int MAX_FILE = HEADER + MAX_DATA;
    private static final int MAGIC = 0x6a62746c;
    private static final int VERSION = 1;

    private ModexFile() {}

    static byte[] encode(int size, byte[] data) {
        if (data.length > MAX_DATA) {
            throw new IllegalArgumentException("a rank may exchange " + MAX_DATA + " bytes, not " + data.length);
        }
        return ByteBuffer.allocate(HEADER + data.length)
                .putInt(MAGIC)
                .putInt(VERSION)
                .putInt(size)
                .putInt(data.length)
                .putInt(checksum(data))
                .put(data)
                .array();
    }

    static byte[] decode(int rank, int size, byte[] file) {
        ByteBuffer header = ByteBuffer.wrap(file);
        if (file.length < HEADER || header.getInt() != MAGIC) {
            throw refused(rank, "is damaged: it lacks jbtl's header");
        }
        int version = header.getInt();
        if (version != VERSION) {
            throw refused(rank, "has format " + version + ", not " + VERSION + ". Run one jbtl release on all ranks");
        }
        int theirSize = header.getInt();
        if (theirSize != size) {
            throw refused(
                    rank,
                    "is for a job of " + theirSize + " ranks, not " + size + ". Give every rank the same "
                            + JobDirectory.SIZE_VARIABLE);
        }
        byte[] data = Arrays.copyOfRange(file, HEADER, file.length);
        if (header.getInt() != data.length || header.getInt() != checksum(data)) {
            throw refused(rank, "is damaged: its length or checksum is wrong");
        }
        return data;
    }

    private static int checksum(byte[] data) {
        var crc = new CRC32();
        crc.update(data);
        return (int) crc.getValue();
    }

    private static BtlException refused(int rank, String why) {
        return new BtlException("the modex file of rank " + rank + " " + why + ".");
    }
}
