package io.jbtl.tck.memory;

import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Peer;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One context of one rank, as its peers see it. It exists before the context opens. Any thread may call it. */
final class MemoryContext {
    final MemoryRank host;

    /** Those who have connected to this context, and whom its worker has not yet seen. */
    final Queue<Peer> callers = new ConcurrentLinkedQueue<>();

    private final Map<Peer, MemoryPipe> pipes = new ConcurrentHashMap<>();
    private volatile @Nullable Inbox inbox;
    private volatile boolean closed;

    MemoryContext(MemoryRank host) {
        this.host = host;
    }

    MemoryPipe pipeFrom(Peer sender) {
        return pipes.computeIfAbsent(sender, _ -> new MemoryPipe(host.queueDepth));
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
