package io.jbtl.tck.memory;

import io.jbtl.params.Params;
import io.jbtl.spi.provider.Limits;
import io.jbtl.tck.internal.MemoryParams;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** One rank, as all ranks of its network see it. Any thread may call it. */
final class MemoryRank {
    final int rank;
    final int contexts;
    final int queueDepth;
    final int retryPercent;
    final int delayPercent;

    private final int seed;
    private final int eagerLimit;
    private final int maxSendSize;
    private final boolean doomed;
    private final AtomicLong sendsLeft;
    private final Map<Integer, MemoryContext> stations = new ConcurrentHashMap<>();
    private volatile boolean killed;
    private volatile boolean closed;

    MemoryRank(int rank, Params params) {
        this.rank = rank;
        contexts = params.get(MemoryParams.CONTEXTS);
        queueDepth = params.get(MemoryParams.QUEUE_DEPTH);
        retryPercent = params.get(MemoryParams.RETRY_PERCENT);
        delayPercent = params.get(MemoryParams.DELAY_PERCENT);
        seed = params.get(MemoryParams.SEED);
        maxSendSize = Math.toIntExact(params.get(MemoryParams.MAX_SEND_SIZE));
        eagerLimit = (int) Math.min(params.get(MemoryParams.EAGER_LIMIT), maxSendSize);
        doomed = params.get(MemoryParams.KILL_RANK) == rank;
        sendsLeft = new AtomicLong(1L + random(-1).nextInt(params.get(MemoryParams.KILL_WITHIN)));
    }

    SplittableRandom random(int context) {
        return new SplittableRandom(new SplittableRandom(seed).nextLong() ^ ((long) rank << 20) + context);
    }

    Limits limitsWith(MemoryRank peer) {
        int eager = Math.min(eagerLimit, peer.eagerLimit);
        return new Limits(eager, eager, Math.min(maxSendSize, peer.maxSendSize), Math.max(eager, Limits.MIN_CAPACITY));
    }

    MemoryContext station(int context) {
        return stations.computeIfAbsent(context, _ -> new MemoryContext(this));
    }

    void sent() {
        if (doomed && sendsLeft.decrementAndGet() == 0) {
            kill();
        }
    }

    synchronized void kill() {
        killed |= !closed;
    }

    synchronized void close() {
        closed = !killed;
    }

    boolean isKilled() {
        return killed;
    }

    boolean isClosed() {
        return closed;
    }
}
