package io.jbtl.btl.uct.link;

import io.jbtl.btl.uct.UctBtlComponent;
import io.jbtl.btl.uct.UctModule;
import io.jbtl.btl.uct.progress.ContextWorker;
import io.jbtl.btl.uct.wireup.LinkLane;
import io.jbtl.conn.ContextMailbox;
import io.jbtl.conn.link.LinkTable;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.spi.BtlException;
import io.jbtl.uct.UctIface;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One context's links on UCT, which the cookie on a message finds. */
public final class ConnectionTable extends LinkTable<Connection> {
    /** A cookie's low bits are an index, and the rest is random, so that a stranger's message finds no link. */
    private static final int INDEX_MASK = (1 << 24) - 1;

    private final ContextWorker worker;
    private final List<UctModule> modules;
    private final List<Connection> all = all();

    public ConnectionTable(ContextWorker worker, ContextMailbox mailbox, List<UctModule> modules) {
        super(worker.shared().plane(), mailbox, worker.inbox());
        this.worker = worker;
        this.modules = modules;
    }

    @Nullable
    public Connection find(long cookie) {
        int index = (int) cookie & INDEX_MASK;
        return index < all.size() && all.get(index).takes(cookie) ? all.get(index) : null;
    }

    @Override
    protected Connection create(int rank, LinkKey key) {
        if (all.size() > INDEX_MASK) {
            throw new BtlException("a context can have at most " + INDEX_MASK + " links");
        }
        long cookie = (ThreadLocalRandom.current().nextLong() & ~INDEX_MASK) | all.size();
        return UctBtlComponent.translating(
                () -> new Connection(this, worker, modules.get(key.module()), rank, key, cookie));
    }

    /** UCT has given up on an endpoint. */
    public void onError(long epHandle, int status) {
        for (Connection connection : all) {
            if (connection.lanes().has(epHandle) && !connection.wireUp().isProving()) {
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
}
