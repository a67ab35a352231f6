package io.jbtl.btl.uct;

import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.conn.Handshake;
import io.jbtl.conn.LinkMessage.Hello;
import io.jbtl.spi.provider.Job;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Runs one link's {@link Handshake}, and carries out its effects on the lanes and the control plane. */
final class WireUp {
    private final Connection connection;
    private final Lanes lanes;
    private final long cookie;
    private final long started = System.nanoTime();
    private Handshake state;
    private long peerCookie;
    private boolean sentOnce;

    /** {@code cookie} heads every active message that comes to this end of the link. */
    WireUp(Connection connection, Lanes lanes, long cookie) {
        this.connection = connection;
        this.lanes = lanes;
        this.cookie = cookie;
        state = Handshake.start(
                started, connection.site().options().connectionRetryTimeout().toNanos());
    }

    /** A rank needs no handshake with itself. */
    void connectToSelf() {
        lanes.tryOpen(connection.level());
        lanes.connect(lanes.addresses());
        peerCookie = cookie;
        state = new Handshake.Ready();
        open();
    }

    void tick(long now) {
        if (isUnderWay() && lanes.tryOpen(connection.level())) {
            apply(new Handshake.Tick(now), null);
        }
    }

    void heard(Hello hello) {
        if (!(state instanceof Handshake.Failed) && lanes.tryOpen(connection.level())) {
            apply(new Handshake.Heard(hello.stage()), hello);
        }
    }

    void lose() {
        apply(new Handshake.Lost(), null);
    }

    private void apply(Handshake.Event event, @Nullable Hello hello) {
        Handshake.Step step = state.on(event);
        for (Handshake.Effect effect : step.effects()) {
            if (effect == Handshake.Effect.CONNECT && hello != null) {
                lanes.connect(hello.lanes());
                peerCookie = hello.cookie();
            } else if (effect == Handshake.Effect.SEND_HELLO) {
                if (sentOnce && hello == null) {
                    connection.module().count(Counter.WIREUP_RESENDS);
                }
                sentOnce = true;
                connection.tell(new Hello(connection.key(), step.next().stage(), cookie, lanes.addresses()));
            }
        }
        state = step.next();
        if (step.effects().contains(Handshake.Effect.OPEN)) {
            open();
        }
    }

    private void open() {
        connection.open(lanes.messages(), peerCookie);
        connection.module().count(Counter.WIREUPS);
        Job job = connection.site().job();
        job.trace(20, () -> "connected to " + connection.peer() + " over " + connection.route(false));
        if (FlightRecorder.isInitialized()) { // Loading an event class would start the recorder's machinery.
            String route = connection.route(false).toString();
            new WireUpEvent(job.rank(), connection.peer().rank(), route, System.nanoTime() - started).commit();
        }
    }

    boolean isUnderWay() {
        return state instanceof Handshake.Offering || state instanceof Handshake.Connected;
    }

    /** Returns whether the peer may think the link ready, and so may have sent on it. */
    boolean hasConnected() {
        return state instanceof Handshake.Connected || state instanceof Handshake.Ready;
    }

    @Override
    public String toString() {
        return switch (state) {
            case Handshake.Offering _ -> "waiting for the peer's hello";
            case Handshake.Connected _ -> "waiting for the peer to connect";
            case Handshake.Ready _ -> "connected";
            case Handshake.Failed _ -> "never connected";
        };
    }
}
