package io.jbtl.gpu.staging;

import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;

/**
 * What the key of a {@code DeviceRegion} says. Immutable.
 *
 * @param id that of device memory at its owner, or 0 for host memory
 * @param hostKey the layer's key of host memory, or as many zeros
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record RegionName(int rank, long size, long id, boolean takesAdditions, byte[] hostKey) {
    private static final FrameFormat FORMAT = new FrameFormat(
            "JG", 1, "the key of a device region", "Pass all of what DeviceRegion.key() gave, unchanged");

    public byte[] encode() {
        return FORMAT.writer()
                .word(rank)
                .word(size)
                .word(id)
                .flag(takesAdditions)
                .bytes(hostKey)
                .finish();
    }

    public static RegionName decode(byte[] key) {
        FrameReader in = FORMAT.reader(key);
        RegionName name = new RegionName((int) in.word(), in.word(), in.word(), in.flag(), in.bytes());
        in.end();
        return name;
    }
}
