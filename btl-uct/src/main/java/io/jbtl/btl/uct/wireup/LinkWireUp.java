package io.jbtl.btl.uct.wireup;

import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.btl.uct.link.Connection;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.conn.wireup.WireUpHandshake;
import io.jbtl.spi.provider.Job;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Runs one link's {@link WireUpHandshake}, and does its steps on the link's lanes and the control plane. */
public final class LinkWireUp implements WireUpHandshake.Actions {
    private final Connection connection;
    private final LinkLanes lanes;
    private final long cookie;
    private final long started = System.nanoTime();
    private final WireUpHandshake handshake;
    private final @Nullable CardSearch search;
    private long peerCookie;

    /** {@code cookie} heads every active message that comes to this end of the link. */
    public LinkWireUp(Connection connection, LinkLanes lanes, long cookie) {
        this.connection = connection;
        this.lanes = lanes;
        this.cookie = cookie;
        handshake = new WireUpHandshake(
                this,
                started,
                connection.shared().options().connectionRetryTimeout().toNanos());
        search = lanes.cardPairs().needProof() ? new CardSearch(connection, lanes, handshake) : null;
    }

    /** A rank needs no handshake with itself. */
    public void connectToSelf() {
        lanes.tryOpen(connection.level());
        lanes.connect(lanes.addresses());
        peerCookie = cookie;
        handshake.fail();
        open();
    }

    @Override
    public boolean tryPrepare() {
        return (search != null && !search.hasPair()) || lanes.tryOpen(connection.level());
    }

    @Override
    public boolean admits(LinkMessage.Hello hello) {
        return search == null || search.admits(hello, LinkAddress.decode(hello.address()));
    }

    /** Returns whether a failure of the link's endpoints only means that another pair of cards is to be tried. */
    public boolean isProving() {
        return search != null && search.isProving();
    }

    /** Offers the lanes of a new try at once. */
    void offer() {
        if (tryPrepare()) {
            sendHello(0, false);
        }
    }

    @Override
    public void sendHello(int stage, boolean resend) {
        if (resend) {
            connection.module().count(Counter.WIREUP_RESENDS);
        }
        connection.sendToPeer(new LinkMessage.Hello(
                connection.key(),
                0,
                stage,
                new LinkAddress(
                                cookie,
                                search == null ? 0 : search.number(),
                                lanes.cards().ours(),
                                lanes.cards().theirs(),
                                lanes.addresses())
                        .encode()));
    }

    @Override
    public void connect(byte[] bytes) {
        LinkAddress address = LinkAddress.decode(bytes);
        lanes.connect(address.lanes());
        lanes.notePeerCard(address.card());
        peerCookie = address.cookie();
    }

    @Override
    public void open() {
        connection.open(lanes.messages(), peerCookie);
        connection.module().count(Counter.WIREUPS);
        Job job = connection.shared().job();
        job.trace(20, () -> "connected to " + connection.peer() + " over " + connection.route(false));
        if (FlightRecorder.isInitialized()) { // Loading an event class would start the recorder's machinery.
            String route = connection.route(false).toString();
            new WireUpEvent(job.rank(), connection.peer().rank(), route, System.nanoTime() - started).commit();
        }
    }

    /** Returns the nanoseconds since wire-up began. */
    public long age() {
        return System.nanoTime() - started;
    }

    public WireUpHandshake handshake() {
        return handshake;
    }

    @Override
    public String toString() {
        return connection.isToSelf() ? "connected" : handshake.toString();
    }
}
