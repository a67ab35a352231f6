package io.jbtl.btl.uct.progress;

import io.jbtl.btl.uct.link.Connection;
import io.jbtl.btl.uct.link.ConnectionTable;
import io.jbtl.conn.ContextMailbox;

/** Handles a context's control events: connection requests, close handshakes and peer failures. */
final class ControlEventHandler implements ContextMailbox.Owner {
    private final ContextWorker worker;
    private final ContextMailbox mailbox;
    private final ConnectionTable connections;
    private final AmDispatcher amDispatcher;
    private final Runnable helping;

    ControlEventHandler(
            ContextWorker worker, ContextMailbox mailbox, ConnectionTable connections, AmDispatcher amDispatcher) {
        this.worker = worker;
        this.mailbox = mailbox;
        this.connections = connections;
        this.amDispatcher = amDispatcher;
        Runnable controlWork = this::progressForApplication;
        helping = () -> amDispatcher.deferDuring(controlWork);
    }

    /** Handles the events that have come, and ticks each link that is opening or closing. Returns the events' number. */
    int attend(boolean mayDeliver) {
        mailbox.beginAttending();
        int events = connections.handleEvents();
        long now = System.nanoTime();
        boolean more = connections.attend(now, mayDeliver);
        for (PriorityLevel level : worker.levels()) {
            more |= level.holdsAny() || level.checkQueues(now, mayDeliver);
        }
        mailbox.endAttending(more);
        return events;
    }

    @Override
    public int round() {
        return worker.round();
    }

    @Override
    public int heldMessages() {
        return worker.heldMessages();
    }

    @Override
    public void wakeUp() {
        worker.wakeUp();
    }

    @Override
    public void help() {
        worker.inbox().tryBorrow(helping);
    }

    /** What the service thread does while the application computes: all that progress does but run handlers. */
    private void progressForApplication() {
        attend(false);
        // A peer that is closing has only so much left to send, and waits until it is here.
        boolean receive = !amDispatcher.isFull() || connections.all().stream().anyMatch(Connection::awaitsLastMessages);
        for (PriorityLevel level : worker.levels()) {
            for (int i = 0;
                    i < AmDispatcher.DRAINING_ROUNDS && level.flushHeld() + (receive ? level.pollUct() : 0) > 0;
                    i++) {
                receive &= !amDispatcher.isFull();
            }
        }
        attend(false);
        if (connections.hasUnfinished()) {
            mailbox.remind();
        }
    }
}
