package io.jbtl.btl.uct.rail;

import io.jbtl.btl.uct.modex.Card;
import io.jbtl.btl.uct.modex.UctAddress;
import io.jbtl.discovery.params.UctParams;
import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the two ends of a link tell each other about rails, through the lane of its messages. Immutable.
 *
 * @param id the rail's number at its origin
 * @param offer null in the kinds that need none
 */
public record RailMessage(Kind kind, int id, @Nullable Offer offer) {
    private static final FrameFormat FORMAT =
            new FrameFormat("JS", 1, "a message about a lane", "Run the same jbtl on every rank");

    public enum Kind {
        /** The origin asks for a rail. */
        OPEN,
        /** The target has connected its end or, with no offer, cannot. */
        OPENED,
        /** The origin has closed its end. */
        CLOSE,
        /** The target has closed its end too. */
        CLOSED,
        /** The origin asks whether the target makes progress. */
        PING,
        PONG
    }

    /** One end of a rail: the target's card, which of its paths, and the sender's address. */
    public record Offer(Card target, int path, boolean toEndpoint, UctAddress address) {}

    public byte[] encode() {
        return FORMAT.writer()
                .number(List.of(Kind.values()).indexOf(kind))
                .number(id)
                .list(offer == null ? List.<Offer>of() : List.of(offer), (each, out) -> {
                    each.target.write(out);
                    each.address.write(out.number(each.path).flag(each.toEndpoint));
                })
                .finish();
    }

    public static RailMessage decode(byte[] bytes) {
        FrameReader in = FORMAT.reader(bytes);
        Kind kind = Kind.values()[in.number(0, Kind.values().length - 1)];
        int id = in.number(0, UctParams.MOST_LANES - 1);
        List<Offer> offers = in.list(item ->
                new Offer(Card.read(item), item.number(0, UctParams.MOST_LANES), item.flag(), UctAddress.read(item)));
        in.end();
        return new RailMessage(kind, id, offers.isEmpty() ? null : offers.getFirst());
    }
}
