package io.jbtl.btl.uct.wireup;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** The flight recorder's event for a link that has connected. */
@Name("io.jbtl.WireUp")
@Label("Wire-Up")
@Category("jbtl")
final class WireUpEvent extends Event {
    @Label("Rank")
    final int rank;

    @Label("Peer Rank")
    final int peer;

    @Label("Route")
    final String route;

    @Label("Time Taken")
    @Timespan
    final long took;

    WireUpEvent(int rank, int peer, String route, long took) {
        this.rank = rank;
        this.peer = peer;
        this.route = route;
        this.took = took;
    }
}
