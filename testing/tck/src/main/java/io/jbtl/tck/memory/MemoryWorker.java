package io.jbtl.tck.memory;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Worker;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The links of one context. */
final class MemoryWorker implements Worker {
    private static final Comparator<MemoryLink> HIGHEST_FIRST = Comparator.comparingInt(link -> link.peer.urgency());

    private final BtlModule module;
    private final MemoryNetwork network;
    private final MemoryRank host;
    private final int context;
    private final Inbox inbox;
    private final MemoryContext station;
    private final SplittableRandom random;
    private final Map<Peer, MemoryLink> links = new HashMap<>();
    private final Semaphore wakeUps = new Semaphore(0);

    /** Replaced when it grows, because a handler may connect while progress walks it. */
    private MemoryLink[] polled = {};

    private boolean closing;

    MemoryWorker(BtlModule module, MemoryNetwork network, MemoryRank host, int context, Inbox inbox) {
        this.module = module;
        this.network = network;
        this.host = host;
        this.context = context;
        this.inbox = inbox;
        random = host.random(context);
        station = host.station(context);
        station.open(inbox);
    }

    @Override
    public Link connect(BtlModule module, Peer peer) {
        MemoryLink link = links.get(peer);
        if (link == null) {
            Peer self = new Peer(host.rank, context, peer.level());
            MemoryContext far = network.host(peer.rank()).station(peer.context());
            link = new MemoryLink(self, station, peer, far, inbox.port(module, peer), random);
            links.put(peer, link);
            polled = Arrays.copyOf(polled, polled.length + 1);
            polled[polled.length - 1] = link;
            Arrays.sort(polled, HIGHEST_FIRST);
            far.callers.add(self);
            far.wakeUp();
        }
        return link;
    }

    @Override
    public int progress() {
        if (host.isKilled()) {
            if (!closing) {
                inbox.report(new BtlException("this rank, " + host.rank + ", was killed by the test"));
            }
            return 0;
        }
        for (Peer caller; (caller = station.callers.poll()) != null; ) {
            var _ = connect(module, caller);
        }
        int work = 0;
        for (MemoryLink link : polled) {
            work += link.progress();
        }
        return work;
    }

    @Override
    public void sleep(long nanos) {
        try {
            var _ = wakeUps.tryAcquire(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void wakeUp() {
        wakeUps.release();
    }

    @Override
    public void beginClose() {
        closing = true;
        station.close();
        for (MemoryLink link : polled) {
            link.far.wakeUp();
        }
    }

    /** An accepted message is in its peer's queue already. */
    @Override
    public List<String> undelivered() {
        return List.of();
    }

    @Override
    public void close() {
        station.close();
    }
}
