package io.jbtl.btl.jvm;

import io.jbtl.spi.internal.RandomIds;
import io.jbtl.spi.provider.Limits;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** One rank, as the other ranks of its JVM see it. Any thread may call it. */
final class JvmRank {
    /** An address is this number, which tells the JVM from others, and then the rank's key in {@link #OPEN}. */
    private static final long THIS_JVM = RandomIds.next();

    private static final int ADDRESS_BYTES = 2 * Long.BYTES;
    private static final AtomicLong KEYS = new AtomicLong();
    private static final Map<Long, JvmRank> OPEN = new ConcurrentHashMap<>();

    /** The size of the rings that it reads. */
    final int ringSize;

    final JvmRegions regions = new JvmRegions();

    private final int eagerLimit;
    private final long key = KEYS.incrementAndGet();
    private final Map<Integer, JvmContext> contexts = new ConcurrentHashMap<>();

    private volatile boolean closed;

    private JvmRank(int ringSize, int eagerLimit) {
        this.ringSize = ringSize;
        this.eagerLimit = eagerLimit;
    }

    static JvmRank open(int ringSize, int eagerLimit) {
        var rank = new JvmRank(ringSize, eagerLimit);
        OPEN.put(rank.key, rank);
        return rank;
    }

    byte[] address() {
        return ByteBuffer.allocate(ADDRESS_BYTES).putLong(THIS_JVM).putLong(key).array();
    }

    static boolean isInThisJvm(byte[] address) {
        return address.length == ADDRESS_BYTES && ByteBuffer.wrap(address).getLong() == THIS_JVM;
    }

    /** Returns the rank with an address of this JVM. One that has left gets a closed stand-in: what it sent is in this rank's rings. */
    JvmRank find(byte[] address) {
        JvmRank peer = OPEN.get(ByteBuffer.wrap(address).getLong(Long.BYTES));
        if (peer == null) {
            peer = new JvmRank(ringSize, eagerLimit);
            peer.closed = true;
        }
        return peer;
    }

    Limits limitsWith(JvmRank peer) {
        int eager = Math.min(eagerLimit, peer.eagerLimit);
        return new Limits(eager, eager, eager, Math.max(eager, Limits.MIN_CAPACITY));
    }

    JvmContext context(int index) {
        var fresh = new JvmContext(this, index);
        return Objects.requireNonNullElse(contexts.putIfAbsent(index, fresh), fresh);
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        closed = true;
        OPEN.remove(key);
        for (JvmContext context : contexts.values()) {
            context.close();
        }
    }
}
