package io.jbtl.btl.uct;

import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Port;
import io.jbtl.uct.RawMemory;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of a link. It merges active messages and the ring into the order of sending: an active message
 * waits for what the ring holds, and the ring stops at a mark until the active messages before it have come.
 */
final class Inflow implements RingReader.Sink {
    private final Connection connection;
    private final Port port;
    private final @Nullable InboundRing ring;
    private long arrived;
    private long delivered;

    Inflow(Connection connection, Port port, @Nullable InboundRing ring) {
        this.connection = connection;
        this.port = port;
        this.ring = ring;
    }

    /** Counts an active message that is in this process, though it may not have been delivered. */
    void arrive() {
        arrived++;
    }

    long arrived() {
        return arrived;
    }

    @Override
    public long delivered() {
        return delivered;
    }

    @Override
    public long answers() {
        return connection.link().sent();
    }

    @Override
    public void idle() {
        connection.link().prepareForBurst();
    }

    /** Delivers the records of one active message. */
    void deliver(long records, int bytes) {
        drain();
        long end = records + bytes;
        int count = 0;
        for (long at = records; at < end; count++) {
            long word = end - at >= Records.HEAD ? Records.get(at) : -1;
            long length = word & ((1L << Records.TAG_SHIFT) - 1);
            if (length > end - at - Records.HEAD) {
                damaged("a record runs past the end of its active message");
                break;
            }
            int tag = Records.tagOf(word);
            long header = Records.get(at + Long.BYTES);
            if (tag < Link.TAGS) {
                port.deliver(tag, header, RawMemory.ALL, at + Records.HEAD, (int) length);
            } else if (tag == Records.RING_RETURN && ring != null) {
                ring.returned();
            } else {
                control(tag, header, at + Records.HEAD, (int) length);
            }
            at += Records.HEAD + ((length + 7) & -8);
        }
        delivered++;
        offerRing(count);
    }

    /** Offers the peer a ring if these further messages have earned it one. */
    void offerRing(int messages) {
        if (ring != null) {
            ring.count(messages, port, this);
        }
    }

    void drain() {
        if (ring != null) {
            ring.drain();
        }
    }

    @Override
    public void control(int tag, long header, long address, int length) {
        if (tag == Records.RING_OFFER && ring != null) {
            connection.link().enterRing(RawMemory.ALL.asSlice(address, length).toArray(ValueLayout.JAVA_BYTE));
        } else if (tag == Records.RING_RECALL && ring != null) {
            connection.link().returnRing();
        } else {
            damaged("a record has the unknown tag " + tag);
        }
    }

    @Override
    public void damaged(String why) {
        connection.module().count(Counter.MESSAGES_REFUSED);
        connection.broke("it sent a damaged message: " + why);
    }

    void close() {
        if (ring != null) {
            ring.close();
        }
    }
}
