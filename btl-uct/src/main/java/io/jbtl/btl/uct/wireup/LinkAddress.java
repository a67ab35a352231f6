package io.jbtl.btl.uct.wireup;

import io.jbtl.btl.uct.modex.Card;
import io.jbtl.btl.uct.modex.UctAddress;
import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.frame.FrameWriter;
import java.util.List;

/**
 * What one end of a link sends in its hello. Immutable.
 *
 * @param cookie must head every active message to this end
 * @param attempt the try of a {@link CardSearch}, or 0
 * @param card the one on which this end takes messages
 * @param peerCard the one that the leader of a search wants the other end to take
 */
record LinkAddress(long cookie, int attempt, Card card, Card peerCard, List<LaneAddress> lanes) {
    private static final FrameFormat FORMAT =
            new FrameFormat("JL", 2, "the address of a link", "Run the same jbtl on every rank");

    /** Where one lane is to connect: to an endpoint if the lane connects that way, else to an iface. */
    record LaneAddress(String transport, UctAddress address) {}

    byte[] encode() {
        FrameWriter out = FORMAT.writer().word(cookie).number(attempt);
        card.write(out);
        peerCard.write(out);
        return out.list(lanes, (lane, to) -> lane.address.write(to.text(lane.transport)))
                .finish();
    }

    static LinkAddress decode(byte[] bytes) {
        FrameReader in = FORMAT.reader(bytes);
        LinkAddress address = new LinkAddress(
                in.word(),
                in.number(),
                Card.read(in),
                Card.read(in),
                in.list(lane -> new LaneAddress(lane.text(), UctAddress.read(lane))));
        in.end();
        return address;
    }
}
