package io.jbtl.spi;

import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import java.lang.foreign.MemorySegment;

/** Stands in for an endpoint's link while a fence holds messages back, and queues a copy of each. */
final class HeldLink implements Link {
    private final Channel channel;
    private int tag;
    private long header;
    private int length;

    HeldLink(Channel channel) {
        this.channel = channel;
    }

    @Override
    public long tryClaim(int tag, long header, int length) {
        this.tag = tag;
        this.header = header;
        this.length = length;
        long at = channel.stage().peek(length);
        return at != Stage.FULL && channel.queue.hasRoom(1) ? at : REFUSED;
    }

    @Override
    public MemorySegment claimed() {
        return channel.stage().memory();
    }

    @Override
    public void commit() {
        Op op = channel.newSend(tag, header, length, null);
        channel.stage().assign(op, length);
        channel.submit(op);
    }

    @Override
    public void abort() {}

    @Override
    public Limits limits() {
        return channel.link.limits();
    }

    @Override
    public Route route() {
        return channel.link.route();
    }

    @Override
    public boolean isReady() {
        return channel.link.isReady();
    }

    @Override
    public void abandon(PeerException cause) {
        channel.link.abandon(cause);
    }
}
