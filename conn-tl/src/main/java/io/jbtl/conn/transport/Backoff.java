package io.jbtl.conn.transport;

/** When to try again: each wait is twice the last, up to a second. Immutable; times are nanoseconds. */
public record Backoff(long due, long interval) {
    private static final long LONGEST = 1_000_000_000;

    public static Backoff start(long now, long first) {
        return new Backoff(now + first, first);
    }

    public boolean isDue(long now) {
        return now - due >= 0;
    }

    public Backoff next(long now) {
        return start(now, Math.max(interval, Math.min(2 * interval, LONGEST)));
    }
}
