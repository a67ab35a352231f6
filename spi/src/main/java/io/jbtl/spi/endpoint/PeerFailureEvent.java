package io.jbtl.spi.endpoint;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** The flight recorder's event for a peer that failed. */
@Name("io.jbtl.PeerFailure")
@Label("Peer Failure")
@Category("jbtl")
final class PeerFailureEvent extends Event {
    @Label("Rank")
    public final int rank;

    @Label("Failed Rank")
    public final int peer;

    @Label("Reason")
    final String reason;

    PeerFailureEvent(int rank, int peer, String reason) {
        this.rank = rank;
        this.peer = peer;
        this.reason = reason;
    }
}
