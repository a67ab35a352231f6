package io.jbtl.btl.uct.wireup;

import io.jbtl.btl.uct.modex.UctAddress;
import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;
import java.util.List;

/**
 * What one end of a link sends in its hello. Immutable.
 *
 * @param cookie must head every active message to this end
 */
record LinkAddress(long cookie, List<LaneAddress> lanes) {
    private static final FrameFormat FORMAT =
            new FrameFormat("JL", 1, "the address of a link", "Run the same jbtl on every rank");

    /** Where one lane is to connect: to an endpoint if the lane connects that way, else to an iface. */
    record LaneAddress(String transport, UctAddress address) {}

    byte[] encode() {
        return FORMAT.writer()
                .word(cookie)
                .list(lanes, (lane, out) -> lane.address.write(out.text(lane.transport)))
                .finish();
    }

    static LinkAddress decode(byte[] bytes) {
        FrameReader in = FORMAT.reader(bytes);
        LinkAddress address =
                new LinkAddress(in.word(), in.list(lane -> new LaneAddress(lane.text(), UctAddress.read(lane))));
        in.end();
        return address;
    }
}
