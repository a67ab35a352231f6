package io.jbtl.btl.uct.progress;

import io.jbtl.btl.uct.UctModule;
import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.btl.uct.link.AmRecords;
import io.jbtl.btl.uct.link.Connection;
import io.jbtl.uct.AmHandler;
import java.util.List;

/** Hands one context's active messages to their links. While no handler may run, it defers them, in order. */
public final class AmDispatcher implements AmHandler {
    private final ContextWorker worker;
    private final List<UctModule> modules;
    private final Runnable whenDeferred;
    private final DeferredMessages deferred = new DeferredMessages();
    private final AmHandler deliver = this::deliver;
    private boolean deferring;

    AmDispatcher(ContextWorker worker, List<UctModule> modules, Runnable whenDeferred) {
        this.worker = worker;
        this.modules = modules;
        this.whenDeferred = whenDeferred;
    }

    @Override
    public void onMessage(long address, int length) {
        Connection connection = length >= AmRecords.COOKIE ? worker.find(AmRecords.get(address)) : null;
        if (connection == null) {
            modules.forEach(module -> module.count(Counter.MESSAGES_REFUSED));
            return;
        }
        connection.receiver().arrive();
        if (deferring || connection.isToSelf()) {
            deferred.add(address, length);
            whenDeferred.run();
        } else {
            connection.receiver().deliver(address + AmRecords.COOKIE, length - AmRecords.COOKIE);
        }
    }

    private void deliver(long address, int length) {
        Connection connection = worker.find(AmRecords.get(address));
        if (connection != null) {
            connection.receiver().deliver(address + AmRecords.COOKIE, length - AmRecords.COOKIE);
        }
    }

    /** Runs {@code action}, and defers what arrives meanwhile. That must be delivered before UCT is polled again. */
    void deferDuring(Runnable action) {
        boolean before = deferring;
        deferring = true;
        try {
            action.run();
        } finally {
            deferring = before;
        }
    }

    /** Returns whether handlers may not run now, as when the service thread stands in for the program. */
    public boolean isDeferring() {
        return deferring;
    }

    /** Delivers the messages that are deferred, and returns their number. */
    int deliverDeferred() {
        return deferred.isEmpty() ? 0 : deferred.replay(deliver);
    }

    /** Delivers what is deferred, and what UCT holds for a level, because one of its links is about to end. */
    public void deliverAll(PriorityLevel level) {
        deliverDeferred();
        for (int i = 0; i < ContextWorker.DRAINING_ROUNDS; i++) {
            if (level.pollUct() == 0) {
                return;
            }
        }
    }

    boolean hasDeferred() {
        return !deferred.isEmpty();
    }

    public boolean isFull() {
        return deferred.isFull();
    }
}
