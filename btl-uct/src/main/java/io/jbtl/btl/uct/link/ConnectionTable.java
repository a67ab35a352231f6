package io.jbtl.btl.uct.link;

import io.jbtl.btl.uct.UctModule;
import io.jbtl.btl.uct.progress.ContextWorker;
import io.jbtl.btl.uct.wireup.LinkLane;
import io.jbtl.conn.wireup.LinkKey;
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

/**
 * One context's links, found by their key or by the cookie on their messages. It also lists those that are opening or
 * closing, which need ticks.
 */
public final class ConnectionTable {
    /** A cookie's low bits are an index, and the rest is random, so that a stranger's message finds no link. */
    private static final int INDEX_MASK = (1 << 24) - 1;

    private record Name(int rank, LinkKey key) {}

    private final ContextWorker worker;
    private final List<UctModule> modules;
    private final List<Connection> all = new ArrayList<>();
    private final Map<Name, Connection> byName = new HashMap<>();
    private final List<Connection> unfinished = new ArrayList<>();
    private final Set<Connection> listed = new HashSet<>();

    public ConnectionTable(ContextWorker worker, List<UctModule> modules) {
        this.worker = worker;
        this.modules = modules;
    }

    /** Handlers may add to the list, so walk a copy. */
    public List<Connection> all() {
        return all;
    }

    @Nullable
    public Connection find(int rank, LinkKey key) {
        return byName.get(new Name(rank, key));
    }

    @Nullable
    public Connection find(long cookie) {
        int index = (int) cookie & INDEX_MASK;
        return index < all.size() && all.get(index).takes(cookie) ? all.get(index) : null;
    }

    public Connection findOrStart(int rank, LinkKey key) {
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
    public void onError(long epHandle, int status) {
        for (Connection connection : all) {
            if (connection.lanes().has(epHandle)) {
                connection.broke(status);
            }
        }
    }

    /** Ends the links whose messages come through an iface that a dead peer has blocked. */
    public void blocked(UctIface iface) {
        for (Connection connection : all) {
            if (connection.lanes().all().stream()
                    .map(LinkLane::ep)
                    .anyMatch(ep -> ep != null && ep.iface().equals(iface))) {
                connection.broke("another rank died while it wrote to the UCT queue on " + iface
                        + " that they share, and blocked it. Rings, which are on by default, avoid that queue");
            }
        }
    }

    public void attendTo(Connection connection) {
        if (listed.add(connection)) {
            unfinished.add(connection);
        }
    }

    /** Ticks the links that asked for it, and returns whether any will need another tick. */
    public boolean attend(long now, boolean mayDeliver) {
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

    public boolean hasUnfinished() {
        return !unfinished.isEmpty();
    }
}
