package io.jbtl.proxy.command;

import io.jbtl.spi.Endpoint;

/** Names a command ring by its peer, or at the receiver the stream that comes from one. */
public record RingId(int channel, int rank, int level) {
    @Override
    public String toString() {
        return "rank " + rank + " on channel " + channel + (level == Endpoint.NO_LEVEL ? "" : " at level " + level);
    }
}
