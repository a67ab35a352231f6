package io.jbtl.proxy;

import io.jbtl.spi.Endpoint;

/** Names one ring, or at the other end what arrives from it. */
record Address(int channel, int rank, int level) {
    @Override
    public String toString() {
        return "rank " + rank + " on channel " + channel + (level == Endpoint.NO_LEVEL ? "" : " at level " + level);
    }
}
