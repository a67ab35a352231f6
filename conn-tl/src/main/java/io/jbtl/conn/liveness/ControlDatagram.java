package io.jbtl.conn.liveness;

import io.jbtl.conn.transport.ConnectionTransport;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.frame.FrameWriter;
import org.jspecify.annotations.Nullable;

/**
 * One control message. Immutable. The fields of its frame are:
 *
 * <pre>
 * | receiver's token:8 | from rank:4 | to rank:4 | channel:4 | heard:4 | kind:4 | link message, if the kind is LINK |
 * </pre>
 *
 * @param channel the sender's number for the channel that this copy took
 * @param heard the receiver's number for a channel on which the sender has heard it, or {@link #UNHEARD}
 */
public record ControlDatagram(
        int from,
        int to,
        int channel,
        int heard,
        int kind,
        @Nullable LinkMessage message) {
    static final int UNHEARD = -1;

    static final int LINK = 0;
    static final int PING = 1;
    static final int PONG = 2;

    /** The kind that says that all ranks of the sender's service thread have closed in order. */
    static final int GOODBYE = 3;

    /** The kind that says so of the sender alone. */
    static final int CLOSED = 4;

    private static final FrameFormat FORMAT = new FrameFormat("JC", 3, "a wire-up message", "It was dropped");

    public boolean saysClosed() {
        return kind == CLOSED;
    }

    byte[] encode(long token) {
        FrameWriter out = FORMAT.writer().word(token).number(from).number(to);
        out.number(channel).number(heard).number(kind);
        if (message != null) {
            message.write(out);
        }
        return out.finish();
    }

    /** Throws {@link io.jbtl.spi.BtlException} unless the bytes are a message to this rank from one of its job. */
    public static ControlDatagram decode(byte[] bytes, long token, int jobSize) {
        FrameReader in = FORMAT.reader(bytes);
        if (in.word() != token) {
            throw in.damaged("it belongs to another job");
        }
        int from = in.number(0, jobSize - 1);
        int to = in.number(0, jobSize - 1);
        int channel = in.number(0, ConnectionTransport.MAX_CHANNELS - 1);
        int heard = in.number(UNHEARD, ConnectionTransport.MAX_CHANNELS - 1);
        int kind = in.number(LINK, CLOSED);
        LinkMessage message = kind == LINK ? LinkMessage.read(in) : null;
        in.end();
        return new ControlDatagram(from, to, channel, heard, kind, message);
    }
}
