package io.jbtl.btl.uct;

import io.jbtl.conn.Backoff;
import io.jbtl.conn.Fate;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides how and when one link ends. It has no effects of its own, and time is an argument.
 *
 * <p>An end that closes sends a bye with the number of its active messages, and stays until the other end acknowledges
 * that all have arrived. So the last messages survive the close, however busy their receiver is.
 */
final class Parting {
    /** A broken connection may be an orderly close whose word is still on its way, and gets this long to prove so. */
    private static final long GRACE_NANOS = 250_000_000;

    private static final long UNKNOWN = -1;

    private @Nullable Backoff bye;
    private boolean acknowledged;
    private long promised = UNKNOWN;
    private boolean ackOwed;
    private boolean reset;
    private @Nullable String breakage;
    private long brokeAt;
    private @Nullable Fate fate;

    /** This end closes. */
    void leave(long now, long retryNanos) {
        bye = new Backoff(now, retryNanos);
    }

    boolean isLeaving() {
        return bye != null;
    }

    /** Returns whether to send a bye now. */
    boolean takeBye(long now) {
        if (bye == null || !awaitsAck() || !bye.isDue(now)) {
            return false;
        }
        bye = bye.next(now);
        return true;
    }

    void acknowledged() {
        acknowledged = true;
    }

    /** Returns whether this end's last messages may still be lost, though the peer might want them. */
    boolean awaitsAck() {
        return bye != null && !acknowledged && promised == UNKNOWN && fate == null;
    }

    /** The peer closes, having sent this many active messages. */
    void peerLeaves(long sent) {
        promised = Math.max(0, sent);
        ackOwed = true;
    }

    /** Returns whether to acknowledge the peer's bye now. */
    boolean takeAck(long arrived) {
        boolean due = ackOwed && arrived >= promised;
        ackOwed &= !due;
        return due;
    }

    boolean awaitsLastMessages() {
        return ackOwed;
    }

    void broke(String reason, long now) {
        if (breakage == null) {
            breakage = reason;
            brokeAt = now;
        }
    }

    /** The peer has given the link up, and may have dropped messages either way. */
    void reset() {
        reset = true;
    }

    void peerGone(Fate how) {
        fate = how;
    }

    /** Returns whether there is anything to do as time passes. */
    boolean isUnderWay() {
        return awaitsAck() || promised != UNKNOWN || breakage != null || fate != null;
    }

    /** Returns whether nothing more will arrive, so that the link ends once what is here has been delivered. */
    boolean isOver(long arrived, long now) {
        return reset || isComplete(arrived) || fate != null || (breakage != null && now - brokeAt > GRACE_NANOS);
    }

    private boolean isComplete(long arrived) {
        return promised != UNKNOWN && arrived >= promised;
    }

    /** Returns why a link that is over counts as failed, or nothing if the peer closed in order. */
    Optional<String> failure(long arrived) {
        if (reset && !acknowledged) {
            return Optional.of("it has declared this rank failed");
        }
        if (isComplete(arrived) || (acknowledged && fate == null)) {
            return Optional.empty();
        }
        if (fate != null && fate.inOrder()) {
            return promised == UNKNOWN
                    ? Optional.empty()
                    : Optional.of("it closed before its last messages arrived: raise btl_base_close_timeout");
        }
        return Optional.ofNullable(fate != null ? fate.reason() : breakage);
    }
}
