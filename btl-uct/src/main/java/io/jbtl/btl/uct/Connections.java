package io.jbtl.btl.uct;

import io.jbtl.conn.LinkMessage;
import io.jbtl.spi.BtlException;
import io.jbtl.uct.UctIface;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One context's links: by name, by the cookie on their messages, and those with unfinished business. */
final class Connections {
    /** A cookie's low bits are an index, and the rest is random, so that a stranger's message finds no link. */
    private static final int INDEX_MASK = (1 << 24) - 1;

    private record Name(int rank, LinkMessage.Key key) {}

    private final ContextWorker worker;
    private final List<UctModule> modules;
    private final List<Connection> all = new ArrayList<>();
    private final Map<Name, Connection> byName = new HashMap<>();
    private final List<Connection> unfinished = new ArrayList<>();
    private final Set<Connection> listed = new HashSet<>();

    Connections(ContextWorker worker, List<UctModule> modules) {
        this.worker = worker;
        this.modules = modules;
    }

    /** Handlers may add to the list, so walk a copy. */
    List<Connection> all() {
        return all;
    }

    @Nullable
    Connection find(int rank, LinkMessage.Key key) {
        return byName.get(new Name(rank, key));
    }

    @Nullable
    Connection find(long cookie) {
        int index = (int) cookie & INDEX_MASK;
        return index < all.size() && all.get(index).takes(cookie) ? all.get(index) : null;
    }

    Connection findOrStart(int rank, LinkMessage.Key key) {
        Connection connection = find(rank, key);
        if (connection == null) {
            if (all.size() > INDEX_MASK) {
                throw new BtlException("a context can have at most " + INDEX_MASK + " links");
            }
            long cookie = (ThreadLocalRandom.current().nextLong() & ~INDEX_MASK) | all.size();
            connection = new Connection(worker, modules.get(key.module()), rank, key, cookie);
            all.add(connection);
            byName.put(new Name(rank, key), connection);
            connection.start();
        }
        return connection;
    }

    /** UCT has given up on an endpoint. */
    void onError(long epHandle, int status) {
        for (Connection connection : all) {
            if (connection.lanes().has(epHandle)) {
                connection.broke(status);
            }
        }
    }

    /** Ends the links whose messages come through an iface that a dead peer has blocked. */
    void blocked(UctIface iface) {
        for (Connection connection : all) {
            if (connection.lanes().all().stream()
                    .map(Lane::ep)
                    .anyMatch(ep -> ep != null && ep.iface().equals(iface))) {
                connection.broke("another rank died while it wrote to the UCT queue on " + iface
                        + " that they share, and blocked it. Rings, which are on by default, avoid that queue");
            }
        }
    }

    void attendTo(Connection connection) {
        if (listed.add(connection)) {
            unfinished.add(connection);
        }
    }

    /** Gives each link with business its turn, and returns whether any will need another as time passes. */
    boolean attend(long now, boolean mayDeliver) {
        boolean more = false;
        int kept = 0;
        for (int i = 0; i < unfinished.size(); i++) {
            Connection connection = unfinished.get(i);
            boolean again = connection.attend(now, mayDeliver);
            more |= again;
            if (again || connection.awaitsEnd(now)) {
                unfinished.set(kept++, connection);
            } else {
                listed.remove(connection);
            }
        }
        while (unfinished.size() > kept) {
            unfinished.removeLast();
        }
        return more;
    }

    boolean hasUnfinished() {
        return !unfinished.isEmpty();
    }
}
