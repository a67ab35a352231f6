package io.jbtl.conn;

import io.jbtl.spi.Endpoint;
import java.util.List;

/** What the two ends of a link tell each other through the control plane. Immutable. */
public sealed interface LinkMessage {
    /** The most contexts of a rank. */
    int MAX_CONTEXTS = 64;

    /** Names a link among those between two ranks, as the sender of a message sees it. Modules are modex indices. */
    record Key(int module, int context, int peerModule, int peerContext, int level) {
        /** Returns the same link as the other end sees it. */
        public Key mirrored() {
            return new Key(peerModule, peerContext, module, context, level);
        }

        private static Key read(WireReader in) {
            return new Key(
                    in.number(0, WireReader.MAX_ITEMS - 1),
                    in.number(0, MAX_CONTEXTS - 1),
                    in.number(0, WireReader.MAX_ITEMS - 1),
                    in.number(0, MAX_CONTEXTS - 1),
                    in.number(Endpoint.NO_LEVEL, Endpoint.LOWEST_LEVEL));
        }

        private WireWriter write(WireWriter out) {
            return out.number(module)
                    .number(context)
                    .number(peerModule)
                    .number(peerContext)
                    .number(level);
        }
    }

    /** Where one lane of a link is to connect: to an endpoint if the lane connects that way, else to an iface. */
    record LaneAddress(String transport, Address address) {
        private static LaneAddress read(WireReader in) {
            return new LaneAddress(in.text(), Address.read(in));
        }

        private void write(WireWriter out) {
            address.write(out.text(transport));
        }
    }

    /** The handshake's one message. {@code cookie} must head every active message to the sender on this link. */
    record Hello(Key key, Handshake.Stage stage, long cookie, List<LaneAddress> lanes) implements LinkMessage {}

    /** The sender closes, having sent this many active messages on the link. */
    record Bye(Key key, long sent) implements LinkMessage {}

    /** All that came before a {@link Bye} has arrived. */
    record ByeAck(Key key) implements LinkMessage {}

    /** The sender has given the link up as failed, and takes nothing more on it. */
    record Reset(Key key) implements LinkMessage {}

    Key key();

    static LinkMessage read(WireReader in) {
        int kind = in.number(0, 3);
        Key key = Key.read(in);
        return switch (kind) {
            case 0 -> new Hello(key, Handshake.Stage.of(in.number(0, 2)), in.word(), in.list(LaneAddress::read));
            case 1 -> new Bye(key, in.word());
            case 2 -> new ByeAck(key);
            default -> new Reset(key);
        };
    }

    default void write(WireWriter out) {
        switch (this) {
            case Hello hello ->
                key().write(out.number(0))
                        .number(hello.stage().code())
                        .word(hello.cookie())
                        .list(hello.lanes(), LaneAddress::write);
            case Bye bye -> key().write(out.number(1)).word(bye.sent());
            case ByeAck _ -> key().write(out.number(2));
            case Reset _ -> key().write(out.number(3));
        }
    }
}
