package io.jbtl.btl.uct.progress;

import io.jbtl.uct.AmHandler;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.UctIface;

/**
 * Counts the active messages that come to one iface, to notice when its queue is blocked.
 *
 * <p>On shared memory all peers write to one queue of UCT's, and one that dies between taking a place in it and filling
 * that place blocks it for good. UCT offers no repair, so this at least notices, and the links end instead of hanging.
 */
final class AmQueueMonitor implements AmHandler {
    private static final long BLOCKED_NANOS = 2_000_000_000;

    /** More messages than any such queue has places: once these have come, the dead peer left no hole. */
    private static final int PROOF_MESSAGES = 4096;

    private final UctIface iface;
    private final PriorityLevel level;
    private final AmDispatcher amDispatcher;
    private long messages;
    private long suspectUntil;
    private long lastMessages;
    private long lastChange;
    private int checks;

    AmQueueMonitor(UctIface iface, PriorityLevel level, AmDispatcher amDispatcher) {
        this.iface = iface;
        this.level = level;
        this.amDispatcher = amDispatcher;
    }

    UctIface iface() {
        return iface;
    }

    @Override
    public void onMessage(long address, int length) {
        messages++;
        amDispatcher.onMessage(address, length);
    }

    void suspect() {
        suspectUntil = messages + PROOF_MESSAGES;
        lastMessages = -1;
    }

    /** Returns whether the queue is still under suspicion. The caller makes progress between calls. */
    boolean check(long now) {
        if (messages >= suspectUntil || iface.arm() != Ucs.ERR_BUSY) {
            suspectUntil = 0;
        } else if (messages != lastMessages) {
            lastMessages = messages;
            lastChange = now;
            checks = 0;
        } else if (++checks > 8 && now - lastChange > BLOCKED_NANOS) {
            suspectUntil = 0;
            level.retire(this);
        }
        return isSuspect();
    }

    boolean isSuspect() {
        return suspectUntil != 0;
    }
}
