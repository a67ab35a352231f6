package io.jbtl.conn;

import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.spi.BtlException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Passes control events from the service thread to one context, even before that is opened. It is also the context's
 * timer: the data path reads one flag here, and never the clock.
 *
 * <p>While the context has control work or held messages and makes no progress, the service thread does that work.
 */
public final class ContextMailbox {
    /** What the service thread has to tell a context. */
    public sealed interface ControlEvent {}

    /** A peer has sent a message about a link. */
    public record Received(int rank, LinkMessage message) implements ControlEvent {}

    /** A peer has closed or failed. */
    public record PeerGone(int rank) implements ControlEvent {}

    /** The service thread has stopped. */
    public record ServiceFault(BtlException fault) implements ControlEvent {}

    /** A context as the service thread sees it. */
    public interface Owner {
        /** Returns a number that changes whenever the application makes progress. */
        int round();

        /** Returns a number that changes with each message that is held back. */
        int heldMessages();

        /** Ends the context's sleep. */
        void wakeUp();

        /** Does the context's control work and sends what it holds, unless a thread is in it. */
        void help();
    }

    private static final long MILLI = 1_000_000;

    /** How long an alert keeps the ticks close together. So a stream of alerts costs one system call in this time. */
    private static final long ALERT_NANOS = 20 * MILLI;

    /** Helping stops a sender for a moment, so one that is in the middle of a burst is helped only this often. */
    private static final long BURST_NANOS = 10 * MILLI;

    private static final long SLOWEST_TICK_NANOS = 50 * MILLI;

    private final ControlPlane plane;
    private final ArrayDeque<ControlEvent> events = new ArrayDeque<>();

    /** For each kind, the last waiting message of each link. Resends to a context that never opens take no room. */
    private final Map<Integer, Map<Long, Received>> latest = new HashMap<>();

    private volatile @Nullable Owner owner;
    private volatile boolean attention;
    private volatile boolean alerted;
    private volatile boolean unfinished;

    // Only the service thread uses these.
    private long alertSeen = System.nanoTime() - 3 * ALERT_NANOS;
    private long progressedAt = alertSeen;
    private long heldAt = alertSeen;
    private int round;
    private int heldMessages;

    public ContextMailbox(ControlPlane plane) {
        this.plane = plane;
    }

    public void setOwner(@Nullable Owner owner) {
        this.owner = owner;
    }

    /** Called by the service thread. */
    public void post(ControlEvent event) {
        synchronized (events) {
            if (event instanceof Received received) {
                Map<Long, Received> ofKind = latestOfKind(received);
                if (!ofKind.containsKey(linkOf(received))) {
                    events.add(event);
                }
                ofKind.put(linkOf(received), received);
            } else {
                events.add(event);
            }
        }
        attention = true;
        alerted = true;
        Owner current = owner;
        if (current != null) {
            current.wakeUp();
        }
    }

    /** Returns the next event, or null. The context calls {@link #beginAttending} first. */
    public @Nullable ControlEvent poll() {
        synchronized (events) {
            ControlEvent event = events.poll();
            return event instanceof Received first ? latestOr(first) : event;
        }
    }

    private Received latestOr(Received first) {
        Received last = latestOfKind(first).remove(linkOf(first));
        return last == null ? first : last;
    }

    private Map<Long, Received> latestOfKind(Received received) {
        Map<Long, Received> ofKind = latest.get(received.message().kind());
        if (ofKind == null) {
            ofKind = new HashMap<>();
            latest.put(received.message().kind(), ofKind);
        }
        return ofKind;
    }

    private static long linkOf(Received received) {
        return received.message().key().id(received.rank());
    }

    /** Returns whether an event or a tick is waiting. */
    public boolean needsAttention() {
        return attention;
    }

    /** Clears {@link #needsAttention}. Until {@link #endAttending} the work counts as unfinished, in case it throws. */
    public void beginAttending() {
        unfinished = true;
        attention = false;
    }

    /** Says whether the context needs further ticks. */
    public void endAttending(boolean unfinished) {
        this.unfinished = unfinished;
    }

    /** Asks the context to attend in its next progress, or the service thread to do so if there is none soon. */
    public void callAttention() {
        attention = true;
        alert();
    }

    /** Asks the context to attend, for work that the service thread cannot do. */
    public void remind() {
        attention = true;
    }

    /** Tells the service thread that there is new work, such as a held message. */
    public void alert() {
        if (!alerted) {
            alerted = true;
            plane.wake();
        }
    }

    /** Called by the service thread. Returns the most nanoseconds until the next call. */
    public long tick(long now) {
        Owner current = owner;
        if (current == null) {
            return Long.MAX_VALUE;
        }
        if (alerted && now - alertSeen > ALERT_NANOS) {
            alerted = false;
            alertSeen = now;
        }
        long quiet = now - alertSeen;
        if (quiet > 2 * ALERT_NANOS && !unfinished) {
            return Long.MAX_VALUE;
        }
        if (current.heldMessages() != heldMessages) {
            heldMessages = current.heldMessages();
            heldAt = now;
        }
        boolean hasWork = attention || unfinished || now - heldAt <= 2 * ALERT_NANOS;
        if (current.round() != round || !hasWork) {
            round = current.round();
            progressedAt = now;
        }
        if (hasWork) {
            attention = true;
        }
        if (now - progressedAt > (now - heldAt > MILLI ? MILLI : BURST_NANOS)) {
            progressedAt = now;
            current.help();
        }
        return Math.clamp((quiet - ALERT_NANOS) / 8, 2 * MILLI, SLOWEST_TICK_NANOS);
    }
}
