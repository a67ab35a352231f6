package io.jbtl.conn.wireup;

import io.jbtl.spi.Endpoint;
import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.frame.FrameWriter;

/** Names a link among those between two ranks, as one end sees it. Modules are indices in the modex. Immutable. */
public record LinkKey(int module, int context, int peerModule, int peerContext, int level) {
    private static final int MAX_INDEX = 255;

    /** Returns the same link as the other end sees it. */
    public LinkKey mirrored() {
        return new LinkKey(peerModule, peerContext, module, context, level);
    }

    /** Returns a number that only this link to this rank has. Unlike a record's hash code, it needs no linking. */
    public long id(int rank) {
        long indices = (long) module << 24 | context << 16 | peerModule << 8 | peerContext;
        return (long) rank << 38 | (long) (level - Endpoint.NO_LEVEL) << 32 | indices;
    }

    static LinkKey read(FrameReader in) {
        return new LinkKey(
                in.number(0, MAX_INDEX),
                in.number(0, MAX_INDEX),
                in.number(0, MAX_INDEX),
                in.number(0, MAX_INDEX),
                in.number(Endpoint.NO_LEVEL, Endpoint.LOWEST_LEVEL));
    }

    void write(FrameWriter out) {
        out.number(module)
                .number(context)
                .number(peerModule)
                .number(peerContext)
                .number(level);
    }
}
