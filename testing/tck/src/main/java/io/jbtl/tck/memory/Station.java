package io.jbtl.tck.memory;

import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Peer;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One context of one rank, as its peers see it. It exists before the context opens. Any thread may call it. */
final class Station {
    final Host host;

    /** Those who have connected to this context, and whom its worker has not yet seen. */
    final Queue<Peer> callers = new ConcurrentLinkedQueue<>();

    private final Map<Peer, Pipe> pipes = new ConcurrentHashMap<>();
    private volatile @Nullable Inbox inbox;
    private volatile boolean closed;

    Station(Host host) {
        this.host = host;
    }

    Pipe pipeFrom(Peer sender) {
        return pipes.computeIfAbsent(sender, _ -> new Pipe(host.queueDepth));
    }

    void open(Inbox inbox) {
        this.inbox = inbox;
    }

    boolean isOpen() {
        return inbox != null;
    }

    void close() {
        closed = !host.isKilled();
    }

    boolean isClosed() {
        return closed || host.isClosed();
    }

    void wakeUp() {
        Inbox open = inbox;
        if (open != null) {
            open.wakeUp();
        }
    }
}
