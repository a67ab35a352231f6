package io.jbtl.btl.uct;

import io.jbtl.conn.LinkMessage;
import io.jbtl.spi.BtlException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a context and the service thread meet. It keeps mail for the context, even before that is opened, and it is the
 * context's clock: the data path reads one flag here, and never the time.
 *
 * <p>While the context has unfinished business and makes no progress, the service thread does that business for it.
 */
final class Mailbox {
    sealed interface Mail {}

    record Message(int rank, LinkMessage message) implements Mail {}

    record Gone(int rank) implements Mail {}

    record Fault(BtlException fault) implements Mail {}

    /** A context as the service thread sees it. */
    interface Owner {
        /** Returns a number that changes whenever the application makes progress. */
        int round();

        /** Returns a number that changes while the application sends a burst. */
        int heldMessages();

        /** Ends the context's sleep. */
        void wakeUp();

        /** Does the context's business, unless a thread is in it. */
        void help();
    }

    private static final long MILLI = 1_000_000;

    /** How long an alert keeps the ticks close together. So a stream of alerts costs one system call in this time. */
    private static final long ALERT_NANOS = 20 * MILLI;

    /** Helping stops a sender for a moment, so one that is in the middle of a burst is helped only this often. */
    private static final long BURST_NANOS = 10 * MILLI;

    private static final long SLOWEST_TICK_NANOS = 50 * MILLI;

    private final Runnable wakeService;
    private final Map<Object, Mail> mail = new LinkedHashMap<>();
    private volatile @Nullable Owner owner;
    private volatile boolean attention;
    private volatile boolean alerted;
    private volatile boolean unfinished;

    // The service thread's own.
    private long alertSeen = System.nanoTime() - 3 * ALERT_NANOS;
    private long progressedAt = alertSeen;
    private long sentAt = alertSeen;
    private int round;
    private int heldMessages;

    Mailbox(Runnable wakeService) {
        this.wakeService = wakeService;
    }

    void setOwner(@Nullable Owner owner) {
        this.owner = owner;
    }

    /** Keeps only the last of each kind for a link, so that resends to a context that never opens take no more room. */
    void post(Mail item) {
        Object kind = item instanceof Message(int rank, LinkMessage message)
                ? List.of(rank, message.key(), message.getClass())
                : item;
        synchronized (mail) {
            mail.put(kind, item);
        }
        attention = true;
        alerted = true;
        Owner current = owner;
        if (current != null) {
            current.wakeUp();
        }
    }

    /** Returns whether mail or a tick is waiting. */
    boolean needsAttention() {
        return attention;
    }

    /** Asks the context to attend to its own business in its next progress. */
    void callAttention() {
        attention = true;
        alert();
    }

    /** Asks the same, for business that the service thread cannot do. */
    void remind() {
        attention = true;
    }

    List<Mail> take() {
        attention = false;
        synchronized (mail) {
            if (mail.isEmpty()) {
                return List.of();
            }
            List<Mail> all = List.copyOf(mail.values());
            mail.clear();
            return all;
        }
    }

    /** Tells the service thread that there is new business, such as a held message. */
    void alert() {
        if (!alerted) {
            alerted = true;
            wakeService.run();
        }
    }

    /** Says whether the context needs ticks after the last alert has worn off. */
    void setUnfinished(boolean unfinished) {
        this.unfinished = unfinished;
    }

    /** Called by the service thread. Returns the most nanoseconds until the next call. */
    long tick(long now) {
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
        attention = true;
        if (current.round() != round) {
            round = current.round();
            progressedAt = now;
        }
        if (current.heldMessages() != heldMessages) {
            heldMessages = current.heldMessages();
            sentAt = now;
        }
        if (now - progressedAt > (now - sentAt > MILLI ? MILLI : BURST_NANOS)) {
            progressedAt = now;
            current.help();
        }
        return Math.clamp((quiet - ALERT_NANOS) / 8, 2 * MILLI, SLOWEST_TICK_NANOS);
    }
}
