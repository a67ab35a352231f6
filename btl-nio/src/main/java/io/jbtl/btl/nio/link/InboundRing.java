package io.jbtl.btl.nio.link;

import io.jbtl.ring.RingReader;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Port;
import java.lang.foreign.MemorySegment;

/** Hands the records of the ring that a link reads to the layer. */
final class InboundRing implements RingReader.Listener {
    final RingReader reader;

    private final NioConnection connection;
    private final NioLink link;
    private final Port port;
    private final MemorySegment memory;

    InboundRing(NioConnection connection, NioLink link, Port port, MemorySegment memory) {
        this.connection = connection;
        this.link = link;
        this.port = port;
        this.memory = memory;
        reader = new RingReader(memory, this);
    }

    @Override
    public boolean onRecord(int tag, long header, long offset, int length) {
        if (tag < Link.TAGS) {
            port.deliver(tag, header, memory, offset, length);
        } else {
            onDamage("a record has the unknown tag " + tag);
        }
        return port.wantsMore();
    }

    /** No other path carries messages beside the ring, so no mark has anything to wait for. */
    @Override
    public long deliveredElsewhere() {
        return Long.MAX_VALUE;
    }

    @Override
    public long answers() {
        return link.ringPosition();
    }

    @Override
    public void onIdle() {
        link.prepareForBurst();
    }

    @Override
    public void onDamage(String why) {
        connection.broke("it sent a damaged message: " + why);
    }
}
