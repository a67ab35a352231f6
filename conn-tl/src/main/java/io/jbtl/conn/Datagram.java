package io.jbtl.conn;

import io.jbtl.uct.RawMemory;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * One control message.
 *
 * <pre>
 * | version:4 | receiver's token:8 | sender's rank:4 | way:4 | heard:4 | kind:4 | link message, if kind is 0 |
 * </pre>
 *
 * @param way the sender's number for the way that this copy took
 * @param heard the receiver's number for a way on which the sender has heard it, or {@link #UNHEARD}
 */
record Datagram(int rank, int way, int heard, Body body) {
    static final int MAX_BYTES = 1000;
    static final int UNHEARD = -1;

    private static final int VERSION = 1;

    sealed interface Body {}

    record Carried(LinkMessage message) implements Body {}

    enum Signal implements Body {
        PING(1),
        PONG(2),
        /** The rank has closed in order. */
        GOODBYE(3);

        private final int kind;

        Signal(int kind) {
            this.kind = kind;
        }
    }

    /** Copies no more than a datagram can be, and one byte beyond so that the excess shows. */
    static byte[] copy(long address, int length) {
        return RawMemory.ALL
                .asSlice(address, Math.clamp(length, 0, MAX_BYTES + 1))
                .toArray(ValueLayout.JAVA_BYTE);
    }

    byte[] encode(long token) {
        WireWriter out = new WireWriter()
                .number(VERSION)
                .word(token)
                .number(rank)
                .number(way)
                .number(heard);
        switch (body) {
            case Carried carried -> carried.message().write(out.number(0));
            case Signal signal -> out.number(signal.kind);
        }
        return out.toByteArray();
    }

    /** Throws {@link io.jbtl.spi.BtlException} unless the bytes are a message to this rank from one of its job. */
    static Datagram decode(byte[] bytes, long token, int size) {
        WireReader in = new WireReader(bytes, "a wire-up message");
        in.number(VERSION, VERSION);
        if (in.word() != token) {
            throw in.damaged("it belongs to another job");
        }
        int rank = in.number(0, size - 1);
        int way = in.number(0, WireReader.MAX_ITEMS - 1);
        int heard = in.number(UNHEARD, WireReader.MAX_ITEMS - 1);
        Signal signal = signal(in.number(0, Signal.GOODBYE.kind));
        Body body = signal != null ? signal : new Carried(LinkMessage.read(in));
        in.end();
        return new Datagram(rank, way, heard, body);
    }

    private static @Nullable Signal signal(int kind) {
        for (Signal signal : Signal.values()) {
            if (signal.kind == kind) {
                return signal;
            }
        }
        return null;
    }
}
