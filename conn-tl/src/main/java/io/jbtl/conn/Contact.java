package io.jbtl.conn;

import io.jbtl.conn.Datagram.Body;
import io.jbtl.conn.Datagram.Signal;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Talks to one peer's control plane, and judges whether the peer lives. Time is an argument. Only the plane's thread
 * calls it, but any may read {@link #heardOn}, {@link #domain} and {@link #fate}.
 */
final class Contact {
    private static final int PINGS_PER_TIMEOUT = 5;
    private static final long PROCESS_CHECK_NANOS = 200_000_000;

    private final int ownRank;
    private final long token;
    private final Helper helper;
    private final BooleanSupplier processLives;
    private final Timing timing;
    private Backoff probe;
    private int heardWay = Datagram.UNHEARD;
    private int watchers;
    private long lastHeard;
    private long lastPing;
    private long lastProcessCheck;
    private @Nullable String suspicion;
    private volatile @Nullable Gate heardOn;
    private volatile String domain;
    private volatile @Nullable Fate fate;

    /** {@code processLives} is the kernel's word where it has one, and otherwise always true. */
    Contact(int ownRank, long token, Helper helper, BooleanSupplier processLives, Timing timing, long now) {
        this.ownRank = ownRank;
        this.token = token;
        this.helper = helper;
        this.processLives = processLives;
        this.timing = timing;
        domain = helper.domain();
        probe = new Backoff(now, timing.retry());
        lastHeard = now;
        lastPing = now;
        lastProcessCheck = now;
    }

    /** Adds or removes a link that needs to know whether the peer lives. Silence counts only while there is one. */
    void watch(int change, long now) {
        if (watchers == 0) {
            lastHeard = now;
        }
        watchers += change;
    }

    void send(Body body) {
        helper.send(way -> new Datagram(ownRank, way, heardWay, body).encode(token));
    }

    /** {@code gate} is null where there is no UCT. */
    void heard(Datagram datagram, @Nullable Gate gate, long now) {
        lastHeard = now;
        if (heardWay == Datagram.UNHEARD) {
            heardWay = datagram.way();
            heardOn = gate;
        }
        helper.settleOn(datagram.heard());
        domain = helper.domain();
        if (datagram.body() == Signal.PING) {
            send(Signal.PONG);
        } else if (datagram.body() == Signal.GOODBYE) {
            end(new Fate(true, "it closed"));
        }
    }

    /** Does not count time in which this process did not run as the peer's silence. */
    void excuse(long nanos) {
        lastHeard += nanos;
    }

    /** Sends what is due. The caller takes what has arrived before each call. */
    void tick(long now) {
        if (fate != null) {
            return;
        }
        if (suspicion != null) { // A goodbye that was on its way when the suspicion arose has been read by now.
            end(new Fate(false, suspicion));
            return;
        }
        if (watchers > 0 && !helper.isSettled() && probe.isDue(now)) {
            probe = probe.next(now);
            ping(now);
        } else if (watchers > 0
                && Math.min(now - lastHeard, now - lastPing) > timing.peerTimeout() / PINGS_PER_TIMEOUT) {
            ping(now);
        }
        while (helper.pump(now)) {
            ping(now);
        }
        suspicion = suspect(now);
    }

    private void ping(long now) {
        lastPing = now;
        send(Signal.PING);
    }

    private @Nullable String suspect(long now) {
        String unmet = heardWay == Datagram.UNHEARD ? ", and it never answered: it may have closed before" : "";
        if (helper.isCut()) {
            return "the connection to it over " + helper.domain() + " broke or was refused" + unmet;
        }
        if (watchers > 0 && now - lastProcessCheck > PROCESS_CHECK_NANOS) {
            lastProcessCheck = now;
            if (!processLives.getAsBoolean()) {
                return "its process ended without closing" + unmet;
            }
        }
        if (watchers > 0 && now - lastHeard > timing.peerTimeout()) {
            return "it was silent over " + helper.domain() + " for longer than btl_uct_peer_timeout, "
                    + timing.peerTimeout() / 1_000_000 + " ms" + unmet;
        }
        return null;
    }

    private void end(Fate how) {
        if (fate == null) {
            fate = how;
            helper.release();
        }
    }

    /** Returns whether the next tick should come soon. */
    boolean isBusy() {
        return fate == null && (suspicion != null || helper.hasQueued());
    }

    /** Sends what is left, and returns whether the helper has been released. */
    boolean leave(long now) {
        helper.pump(now);
        return helper.releaseIfFlushed();
    }

    @Nullable
    Gate heardOn() {
        return heardOn;
    }

    String domain() {
        return domain;
    }

    @Nullable
    Fate fate() {
        return fate;
    }
}
