package io.jbtl.btl.uct;

import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.spi.provider.Port;
import io.jbtl.uct.UctException;
import io.jbtl.uct.UctMemory;
import org.jspecify.annotations.Nullable;

/** Opens a ring for one link's peer once it has sent enough, and closes the ring when the peer returns it or goes. */
final class InboundRing implements RingPool.Holder {
    private final Connection connection;
    private final ModulePlan.Rings settings;
    private final RingPool pool;
    private @Nullable UctMemory memory;
    private @Nullable RingReader reader;
    private long censusPosition;
    private int census;
    private int messages;
    private boolean recalled;
    private boolean impossible;

    InboundRing(Connection connection, ModulePlan.Rings settings, RingPool pool) {
        this.connection = connection;
        this.settings = settings;
        this.pool = pool;
    }

    /** Notes messages that came without a ring. */
    void count(int more, Port port, RingReader.Sink sink) {
        if (reader != null || impossible) {
            return;
        }
        if (census != pool.census()) {
            census = pool.census();
            messages = 0;
        }
        messages += more;
        if (pool.hasRoom() && messages >= settings.threshold()) {
            open(port, sink);
        } else if (!pool.hasRoom() && messages >= RingPool.CENSUS_MESSAGES) {
            pool.holdCensus();
        }
    }

    private void open(Port port, RingReader.Sink sink) {
        int size = settings.size();
        try {
            memory = connection.module().md().alloc(Ring.RECORDS + (long) size);
        } catch (UctException e) {
            impossible = true;
            connection
                    .site()
                    .job()
                    .warn("no ring for " + connection.peer() + ", which makes it slower: " + e.getMessage()
                            + ". Make room in /dev/shm, or lower btl_uct_ring_size");
            return;
        }
        byte[] key = memory.packedKey();
        reader = new RingReader(memory.address(), size, port, sink);
        censusPosition = 0;
        recalled = false;
        pool.add(this);
        connection.level().addRing(reader);
        connection.module().count(Counter.RINGS_OPENED);
        connection.link().owe(Records.RING_OFFER, 0, new RingOffer(memory.address(), size, key).encode());
    }

    void drain() {
        if (reader != null) {
            reader.drain();
        }
    }

    @Override
    public long recentMessages() {
        return reader == null || recalled ? Long.MAX_VALUE >> 8 : (reader.position() - censusPosition) / Ring.SLOT;
    }

    @Override
    public void startCensus() {
        censusPosition = reader == null ? 0 : reader.position();
    }

    @Override
    public void recall() {
        recalled = true;
        connection.link().owe(Records.RING_RECALL, 0, new byte[0]);
    }

    /** The writer has left the ring, which has been drained. */
    void returned() {
        connection.module().count(Counter.RINGS_RETIRED);
        close();
        // The peer that the ring was recalled for must come first.
        census = pool.census();
        messages = -RingPool.CENSUS_MESSAGES;
    }

    void close() {
        if (reader != null && memory != null) {
            connection.level().removeRing(reader);
            pool.remove(this);
            memory.close();
        }
        reader = null;
        memory = null;
    }
}
