package io.jbtl.tck.memory;

import io.jbtl.spi.PeerException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Port;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** Two pipes between two contexts, and the faults that are injected on them. */
final class MemoryLink implements Link {
    private static final Route ROUTE = new Route("memory", "memory", "heap");

    final Peer peer;
    final MemoryContext far;

    private final MemoryContext near;
    private final Port port;
    private final SplittableRandom random;
    private final Limits limits;
    private final MemoryPipe in;
    private final MemoryPipe out;
    private MemorySegment claimed = MemorySegment.NULL;
    private boolean ended;

    MemoryLink(Peer self, MemoryContext near, Peer peer, MemoryContext far, Port port, SplittableRandom random) {
        this.near = near;
        this.peer = peer;
        this.far = far;
        this.port = port;
        this.random = random;
        limits = near.host.limitsWith(far.host);
        in = near.pipeFrom(peer);
        out = far.pipeFrom(self);
    }

    @Override
    public Limits limits() {
        return limits;
    }

    @Override
    public Route route() {
        return ROUTE;
    }

    @Override
    public boolean isReady() {
        return far.isOpen();
    }

    @Override
    public long tryClaim(int tag, long header, int length) {
        boolean usable = !ended && far.isOpen() && !far.isClosed() && !near.host.isKilled();
        if (!usable || out.isFull() || happens(near.host.retryPercent)) {
            return REFUSED;
        }
        claimed = out.prepare(tag, header, length);
        return 0;
    }

    @Override
    public MemorySegment claimed() {
        return claimed;
    }

    @Override
    public void commit() {
        out.publish();
        near.host.sent();
        far.wakeUp();
    }

    @Override
    public void abort() {}

    @Override
    public void abandon(PeerException cause) {
        ended = true;
        out.abandon();
    }

    int progress() {
        if (ended) {
            return 0;
        }
        // Read before the pipe, so that everything sent before the end is seen.
        boolean closed = far.isClosed();
        boolean killed = far.host.isKilled();
        boolean givenUp = in.isAbandoned();
        int work = 0;
        for (int left = in.size(); left > 0 && !ended; left--, work++) {
            if (happens(near.host.delayPercent)) {
                near.wakeUp();
                return work;
            }
            in.deliverNext(port);
        }
        if (ended || !(closed || killed || givenUp)) {
            return work;
        }
        ended = true;
        if (givenUp || !closed) {
            port.failed(killed ? "the test killed it" : "it has declared this rank failed");
        } else {
            port.closed();
        }
        return work + 1;
    }

    private boolean happens(int percent) {
        return percent > 0 && random.nextInt(100) < percent;
    }
}
