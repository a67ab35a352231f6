package io.jbtl.btl.uct;

import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.uct.AmHandler;
import java.util.List;

/** Hands one context's active messages to their links or, while no handler may run, keeps them in order. */
final class Arrivals implements AmHandler {
    /** Rounds of UCT's progress that are sure to take whatever had arrived before the first. */
    static final int DRAINING_ROUNDS = 256;

    private final Connections connections;
    private final List<UctModule> modules;
    private final Runnable whenKept;
    private final Stash stash = new Stash();
    private final AmHandler deliver = this::deliver;
    private boolean holdingBack;

    Arrivals(Connections connections, List<UctModule> modules, Runnable whenKept) {
        this.connections = connections;
        this.modules = modules;
        this.whenKept = whenKept;
    }

    @Override
    public void onMessage(long address, int length) {
        Connection connection = length >= Records.COOKIE ? connections.find(Records.get(address)) : null;
        if (connection == null) {
            modules.forEach(module -> module.count(Counter.MESSAGES_REFUSED));
            return;
        }
        connection.inflow().arrive();
        if (holdingBack || connection.isToSelf()) {
            stash.add(address, length);
            whenKept.run();
        } else {
            connection.inflow().deliver(address + Records.COOKIE, length - Records.COOKIE);
        }
    }

    private void deliver(long address, int length) {
        Connection connection = connections.find(Records.get(address));
        if (connection != null) {
            connection.inflow().deliver(address + Records.COOKIE, length - Records.COOKIE);
        }
    }

    /** Runs {@code action}, and keeps what arrives meanwhile. That must be delivered before UCT is polled again. */
    void holdBackDuring(Runnable action) {
        boolean before = holdingBack;
        holdingBack = true;
        try {
            action.run();
        } finally {
            holdingBack = before;
        }
    }

    /** Delivers the messages that are kept, and returns their number. */
    int deliverKept() {
        return stash.isEmpty() ? 0 : stash.replay(deliver);
    }

    /** Delivers what is kept, and what UCT holds for a level, because one of its links is about to end. */
    void deliverAll(Level level) {
        deliverKept();
        for (int i = 0; i < DRAINING_ROUNDS; i++) {
            if (level.pollUct() == 0) {
                return;
            }
        }
    }

    boolean keepsAny() {
        return !stash.isEmpty();
    }

    boolean isFull() {
        return stash.isFull();
    }
}
