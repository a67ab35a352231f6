package io.jbtl.mpi.message;

/**
 * Looks now and then for receives that nobody is left to satisfy. The layer reports failures, but not orderly closes.
 */
final class Watch {
    private static final long PERIOD_NANOS = 10_000_000;

    /** Watching a whole team connects to all of it, so a wildcard receive does that only once it has waited a while. */
    private static final int LOOKS_PER_WILDCARD_CHECK = 10;

    private final Channels channels;
    private final Mailboxes mailboxes;
    private long last = System.nanoTime();
    private long lastWildcardCheck = last;

    Watch(Channels channels, Mailboxes mailboxes) {
        this.channels = channels;
        this.mailboxes = mailboxes;
    }

    void lookIfDue() {
        long now = System.nanoTime();
        if (now - last < PERIOD_NANOS) {
            return;
        }
        last = now;
        channels.noticeCloses();
        if (now - lastWildcardCheck >= LOOKS_PER_WILDCARD_CHECK * PERIOD_NANOS) {
            lastWildcardCheck = now;
            mailboxes.all().forEach(Mailbox::checkWildcards);
        }
    }
}
