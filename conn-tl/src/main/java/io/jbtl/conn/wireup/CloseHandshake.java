package io.jbtl.conn.wireup;

import io.jbtl.conn.liveness.PeerExit;
import io.jbtl.conn.transport.Backoff;
import org.jspecify.annotations.Nullable;

/**
 * Decides how and when one link ends. It has no effects of its own. Only the thread that is in the context calls it.
 *
 * <p>An end that closes sends a bye with the number of its messages, and stays until the other end acknowledges
 * that all have arrived. So the last messages survive the close, however busy their receiver is.
 */
public final class CloseHandshake {
    /** A broken connection may be an orderly close whose bye is still on its way, so the link waits this long for one. */
    private static final long GRACE_NANOS = 250_000_000;

    private static final long UNKNOWN = -1;

    private @Nullable Backoff bye;
    private boolean acknowledged;
    private long promised = UNKNOWN;
    private boolean ackOwed;
    private boolean reset;
    private @Nullable String breakage;
    private long brokeAt;
    private @Nullable PeerExit exit;

    /** This end closes. */
    public void leave(long now, long retryNanos) {
        bye = new Backoff(now, retryNanos);
    }

    public boolean isLeaving() {
        return bye != null;
    }

    /** Returns whether to send a bye now. */
    public boolean takeBye(long now) {
        if (bye == null || !awaitsAck() || !bye.isDue(now)) {
            return false;
        }
        bye = bye.next(now);
        return true;
    }

    public void acknowledged() {
        acknowledged = true;
    }

    /** Returns whether this end's last messages may still be lost, though the peer might want them. */
    public boolean awaitsAck() {
        return bye != null && !acknowledged && promised == UNKNOWN && exit == null;
    }

    /** The peer closes, having sent this many messages. */
    public void peerLeaves(long sent) {
        promised = Math.max(0, sent);
        ackOwed = true;
    }

    /** Returns whether to acknowledge the peer's bye now. */
    public boolean takeAck(long arrived) {
        boolean due = ackOwed && arrived >= promised;
        ackOwed &= !due;
        return due;
    }

    public boolean awaitsLastMessages() {
        return ackOwed;
    }

    public void broke(String reason, long now) {
        if (breakage == null) {
            breakage = reason;
            brokeAt = now;
        }
    }

    /** The peer has given the link up, and may have dropped messages either way. */
    public void reset() {
        reset = true;
    }

    public void peerGone(PeerExit how) {
        exit = how;
    }

    /** Returns whether there is anything to do as time passes. */
    public boolean isUnderWay() {
        return awaitsAck() || promised != UNKNOWN || breakage != null || exit != null;
    }

    /** Returns whether nothing more will arrive, so that the link ends once what is here has been delivered. */
    public boolean isOver(long arrived, long now) {
        return reset || isComplete(arrived) || exit != null || (breakage != null && now - brokeAt > GRACE_NANOS);
    }

    private boolean isComplete(long arrived) {
        return promised != UNKNOWN && arrived >= promised;
    }

    /** Returns why a link that is over counts as failed, or null if the peer closed in order. */
    public @Nullable String failure(long arrived) {
        if (reset && !acknowledged) {
            return "it has declared this rank failed";
        }
        if (isComplete(arrived) || (acknowledged && exit == null)) {
            return null;
        }
        if (exit != null && exit.inOrder()) {
            return promised == UNKNOWN
                    ? null
                    : "it closed before its last messages arrived: raise btl_base_close_timeout";
        }
        return exit != null ? exit.reason() : breakage;
    }
}
