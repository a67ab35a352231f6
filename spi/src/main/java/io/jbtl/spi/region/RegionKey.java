package io.jbtl.spi.region;

import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.onesided.RmaProtocol;

/**
 * Names a region. It holds no address: the owner tells that to each holder that it has recorded, so no key,
 * however damaged or old, can point a transport at memory. Numbers are big-endian.
 *
 * <pre>
 * | "JK" | version:2 | job:4 | rank:4 | generation:8 | size:8 | CRC-32 of all before:4 |
 * </pre>
 *
 * @param job a hash of the job's name
 * @param generation a number that the rank gives to no other region
 */
public record RegionKey(int job, int rank, long generation, long size) {
    public static final int BYTES = 32;

    private static final FrameFormat FORMAT =
            new FrameFormat("JK", 1, "the key", "Pass on the bytes of Region.key() unchanged");

    public byte[] encode() {
        return FORMAT.writer()
                .number(job)
                .number(rank)
                .word(generation)
                .word(size)
                .finish();
    }

    public static RegionKey decode(byte[] bytes) {
        if (bytes.length != BYTES) {
            throw FORMAT.damaged("it has " + bytes.length + " bytes, not " + BYTES);
        }
        FrameReader in = FORMAT.reader(bytes);
        RegionKey key = new RegionKey(in.number(), in.number(), in.word(), in.word());
        if (key.rank < 0 || key.size <= 0 || key.size > RmaProtocol.MAX_REGION) {
            throw in.damaged("it claims " + key.size + " bytes at rank " + key.rank);
        }
        return key;
    }
}
