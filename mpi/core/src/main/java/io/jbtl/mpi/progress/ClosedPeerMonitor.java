package io.jbtl.mpi.progress;

import io.jbtl.mpi.p2p.matching.ContextIdTable;
import io.jbtl.mpi.p2p.matching.MatchQueues;
import io.jbtl.mpi.p2p.protocol.ChannelTable;

/**
 * Looks now and then for receives that nobody is left to satisfy. The layer reports failures, but not orderly closes.
 */
final class ClosedPeerMonitor {
    private static final long PERIOD_NANOS = 10_000_000;

    /** Watching a whole team connects to all of it, so a wildcard receive does that only once it has waited a while. */
    private static final int LOOKS_PER_WILDCARD_CHECK = 10;

    private final ChannelTable channels;
    private final ContextIdTable contextIds;
    private long last = System.nanoTime();
    private long lastWildcardCheck = last;

    ClosedPeerMonitor(ChannelTable channels, ContextIdTable contextIds) {
        this.channels = channels;
        this.contextIds = contextIds;
    }

    /** Returns whether it looked. */
    boolean lookIfDue(long now) {
        if (now - last < PERIOD_NANOS) {
            return false;
        }
        last = now;
        channels.noticeCloses();
        if (now - lastWildcardCheck >= LOOKS_PER_WILDCARD_CHECK * PERIOD_NANOS) {
            lastWildcardCheck = now;
            for (MatchQueues queues : contextIds.all()) {
                queues.checkWildcards();
            }
        }
        return true;
    }
}
