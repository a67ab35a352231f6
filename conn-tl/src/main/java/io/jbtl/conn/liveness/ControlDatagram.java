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
 * | receiver's token:8 | sender's rank:4 | channel:4 | heard:4 | kind:4 | link message, if the kind is LINK |
 * </pre>
 *
 * @param channel the sender's number for the channel that this copy took
 * @param heard the receiver's number for a channel on which the sender has heard it, or {@link #UNHEARD}
 */
public record ControlDatagram(
        int rank,
        int channel,
        int heard,
        int kind,
        @Nullable LinkMessage message) {
    static final int UNHEARD = -1;

    static final int LINK = 0;
    static final int PING = 1;
    static final int PONG = 2;

    /** The kind that says that the sender has closed in order. */
    static final int GOODBYE = 3;

    private static final FrameFormat FORMAT = new FrameFormat("JC", 2, "a wire-up message", "It was dropped");

    byte[] encode(long token) {
        FrameWriter out = FORMAT.writer().word(token).number(rank);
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
        int rank = in.number(0, jobSize - 1);
        int channel = in.number(0, ConnectionTransport.MAX_CHANNELS - 1);
        int heard = in.number(UNHEARD, ConnectionTransport.MAX_CHANNELS - 1);
        int kind = in.number(LINK, GOODBYE);
        LinkMessage message = kind == LINK ? LinkMessage.read(in) : null;
        in.end();
        return new ControlDatagram(rank, channel, heard, kind, message);
    }
}
