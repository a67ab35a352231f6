package io.jbtl.conn.wireup;

import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.frame.FrameWriter;

/** What the two ends of a link tell each other through the control plane. Immutable. */
public sealed interface LinkMessage {
    /** The number of kinds: the three that close a link, and a hello for each of its two handshakes. */
    int KINDS = 5;

    /**
     * The one message of a {@link WireUpHandshake}.
     *
     * @param handshake 0, or 1 for a second handshake that adds another path to the link
     * @param address what the provider needs in order to connect
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Hello(LinkKey key, int handshake, int stage, byte[] address) implements LinkMessage {
        @Override
        public int kind() {
            return 3 + handshake;
        }

        @Override
        public void write(FrameWriter out) {
            LinkMessage.super.write(out);
            out.number(stage).bytes(address);
        }
    }

    /** The sender closes. {@code sent} counts its messages on the link that the receiver has to wait for. */
    record Bye(LinkKey key, long sent) implements LinkMessage {
        @Override
        public int kind() {
            return 0;
        }

        @Override
        public void write(FrameWriter out) {
            LinkMessage.super.write(out);
            out.word(sent);
        }
    }

    /** All that came before a {@link Bye} has arrived. */
    record ByeAck(LinkKey key) implements LinkMessage {
        @Override
        public int kind() {
            return 1;
        }
    }

    /** The sender has given the link up as failed, and takes nothing more on it. */
    record Reset(LinkKey key) implements LinkMessage {
        @Override
        public int kind() {
            return 2;
        }
    }

    /** Returns the link as the sender sees it. */
    LinkKey key();

    /** Returns a number below {@link #KINDS}. A message makes earlier ones of its kind and link needless. */
    int kind();

    default void write(FrameWriter out) {
        key().write(out.number(kind()));
    }

    static LinkMessage read(FrameReader in) {
        int kind = in.number(0, KINDS - 1);
        LinkKey key = LinkKey.read(in);
        return switch (kind) {
            case 0 -> new Bye(key, in.word());
            case 1 -> new ByeAck(key);
            case 2 -> new Reset(key);
            default -> new Hello(key, kind - 3, in.number(WireUpHandshake.OFFERING, WireUpHandshake.READY), in.bytes());
        };
    }
}
