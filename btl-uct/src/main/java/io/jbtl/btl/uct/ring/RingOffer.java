package io.jbtl.btl.uct.ring;

import io.jbtl.ring.RingLayout;
import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;

/**
 * A reader's description of its ring. UCT cannot say how much a key maps, and a wrong address or size would make the
 * writer store outside the mapping, so the offer is a checksummed frame.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record RingOffer(long address, int size, byte[] key) {
    private static final FrameFormat FORMAT = new FrameFormat("JR", 1, "the offer of a ring", "The link was closed");

    byte[] encode() {
        return FORMAT.writer().word(address).number(size).bytes(key).finish();
    }

    /** Throws {@link io.jbtl.spi.BtlException} if the bytes are damaged. */
    public static RingOffer decode(byte[] bytes) {
        FrameReader in = FORMAT.reader(bytes);
        RingOffer offer = new RingOffer(in.word(), in.number(), in.bytes());
        in.end();
        if (!RingLayout.isSize(offer.size) || offer.address % Long.BYTES != 0) {
            throw in.damaged("no ring has its size and address");
        }
        return offer;
    }
}
