package io.jbtl.conn.liveness;

import io.jbtl.conn.transport.Backoff;
import io.jbtl.conn.transport.ConnectionTransport;
import io.jbtl.conn.transport.ControlTimeouts;
import io.jbtl.conn.wireup.LinkMessage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges control messages with one peer's service thread, pings it when it is quiet, and decides when it has gone. Either
 * service thread may serve several ranks, and is named here by any one of them.
 *
 * <p>A JVM that is paused, or a process that is stopped, answers no ping. So silence alone counts as death only under a timeout that
 * the user has set. Otherwise the peer's kernel is asked, and the peer counts as alive while that vouches for it.
 *
 * <p>Only the service thread calls it, but any thread may read {@link #heardOn}, {@link #domain} and {@link #exit}.
 */
public final class PeerMonitor {
    /** What {@link #heardOn} returns before the peer's first message. */
    public static final int UNHEARD = ControlDatagram.UNHEARD;

    private static final int PINGS_PER_TIMEOUT = 5;
    private static final long PROCESS_CHECK_NANOS = 200_000_000;

    private final int ownRank;
    private final int rank;
    private final ConnectionTransport transport;
    private final ControlTimeouts timeouts;
    private final Consumer<String> warnings;
    private final PeerDialer dialer;
    private Backoff probe;
    private int heardChannel = UNHEARD;
    private int watchers;
    private long lastHeard;
    private long lastVouchedFor;
    private long lastPing;
    private long lastProcessCheck;
    private @Nullable String suspicion;
    private volatile int heardOn = UNHEARD;
    private volatile String domain;
    private volatile @Nullable PeerExit exit;

    /** A warning is a sentence that lacks its subject, the peer. */
    public PeerMonitor(
            int ownRank,
            int rank,
            ConnectionTransport transport,
            ControlTimeouts timeouts,
            Consumer<String> warnings,
            long now) {
        this.warnings = warnings;
        this.ownRank = ownRank;
        this.rank = rank;
        this.transport = transport;
        this.timeouts = timeouts;
        dialer = new PeerDialer(transport.channelsTo(rank), transport.tokenOf(rank), timeouts, now);
        domain = dialer.domain();
        probe = new Backoff(now, timeouts.retry());
        lastHeard = now;
        lastVouchedFor = now;
        lastPing = now;
        lastProcessCheck = now;
    }

    /** Adds or removes a link that needs to know whether the peer lives. Silence counts only while there is one. */
    public void watch(int change, long now) {
        if (watchers == 0) {
            lastHeard = now;
        }
        watchers += change;
    }

    /** Queues a message for the next {@link #tick}. */
    public void send(int from, int to, LinkMessage message) {
        dialer.send(new ControlDatagram(from, to, 0, heardChannel, ControlDatagram.LINK, message));
    }

    /** Queues the news that a rank of this process has closed, while others go on. */
    public void sayClosed(int closed) {
        send(closed, ControlDatagram.CLOSED);
    }

    private void send(int from, int kind) {
        dialer.send(new ControlDatagram(from, rank, 0, heardChannel, kind, null));
    }

    /** Notes a datagram of the peer's that arrived on one of the transport's ports. */
    public void onDatagram(ControlDatagram datagram, int port, long now) {
        lastHeard = now;
        if (heardChannel == UNHEARD) {
            heardChannel = datagram.channel();
            heardOn = port;
        }
        dialer.settleOn(datagram.heard());
        domain = dialer.domain();
        if (datagram.kind() == ControlDatagram.PING) {
            send(ownRank, ControlDatagram.PONG);
        } else if (datagram.kind() == ControlDatagram.GOODBYE) {
            end(PeerExit.CLOSED);
        }
    }

    /** Does not count time in which this process did not run as the peer's silence. */
    public void excuse(long nanos) {
        lastHeard += nanos;
        lastVouchedFor += nanos;
    }

    /** Sends what is due. The caller takes what has arrived before each call. */
    public void tick(long now) {
        if (exit != null) {
            return;
        }
        if (suspicion != null) { // A goodbye that was on its way when the suspicion arose has been read by now.
            end(new PeerExit(false, suspicion));
            return;
        }
        if (watchers > 0 && !dialer.isSettled() && probe.isDue(now)) {
            probe = probe.next(now);
            ping(now);
        } else if (watchers > 0
                && !dialer.hasQueued()
                && Math.min(now - lastHeard, now - lastPing) > timeouts.peerTimeout() / PINGS_PER_TIMEOUT) {
            ping(now);
        }
        while (dialer.flush(now)) {
            ping(now);
        }
        String sign = signOfDeath(now);
        suspicion = sign == null || heardChannel != UNHEARD
                ? sign
                : sign + ", and it never answered: it may have closed before";
    }

    private void ping(long now) {
        lastPing = now;
        send(ownRank, ControlDatagram.PING);
    }

    private @Nullable String signOfDeath(long now) {
        if (dialer.isExhausted()) {
            return "the connection to it over " + dialer.domain() + " broke or was refused";
        }
        if (watchers > 0 && now - lastProcessCheck > PROCESS_CHECK_NANOS) {
            lastProcessCheck = now;
            if (transport.hasExited(rank)) {
                return "its process ended without closing";
            }
        }
        return watchers > 0 ? unexplainedSilence(now) : null;
    }

    private @Nullable String unexplainedSilence(long now) {
        long timeout = timeouts.peerTimeout();
        long silence = now - lastHeard;
        if (timeouts.setByUser()) {
            return silence <= timeout
                    ? null
                    : "it was silent over " + dialer.domain() + " for longer than " + timeouts.peerTimeoutParameter()
                            + ", " + timeout / 1_000_000 + " ms";
        }
        if (silence > timeout / 4 && dialer.isPeerPaused(now)) {
            if (lastVouchedFor - lastHeard <= 0) {
                warnings.accept("does not answer, but its process lives: it is stopped, or its JVM is paused."
                        + " The job waits for it. To give up on such a rank, set " + timeouts.peerTimeoutParameter());
            }
            lastVouchedFor = now;
        }
        // The last quarter of the timeout is for the seconds that a kernel takes to stop vouching after a cut.
        long unexplained = Math.min(silence, now - lastVouchedFor);
        return unexplained <= timeout / 4 * 3
                ? null
                : "it was silent over " + dialer.domain() + " for " + unexplained / 1_000_000
                        + " ms, and its kernel did not report a pause: its machine or the network to it is down";
    }

    private void end(PeerExit how) {
        if (exit == null) {
            exit = how;
            dialer.close(false);
        }
    }

    /** Returns whether the next tick should come soon. */
    public boolean isBusy() {
        return exit == null && (suspicion != null || dialer.hasQueued());
    }

    /** Queues the last message, which tells the peer that all our ranks have closed in order. */
    public void sayGoodbye() {
        send(ownRank, ControlDatagram.GOODBYE);
    }

    /** Sends what is left, and returns whether all has been flushed and the channels closed. */
    public boolean tryClose(long now) {
        dialer.flush(now);
        return dialer.close(true);
    }

    /** Returns the transport's port on which the peer's first message arrived, or {@link #UNHEARD}. */
    public int heardOn() {
        return heardOn;
    }

    /** Returns the domain that carries our messages to the peer. */
    public String domain() {
        return domain;
    }

    /** Returns how the peer left, or null while it counts as alive. */
    public @Nullable PeerExit exit() {
        return exit;
    }
}
