package io.jbtl.spi.fence;

import io.jbtl.spi.PeerException;
import io.jbtl.spi.Route;
import io.jbtl.spi.onesided.RmaEndpoint;
import io.jbtl.spi.onesided.RmaOp;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import java.lang.foreign.MemorySegment;

/** Replaces an endpoint's link while a fence blocks sends, and queues a copy of each message behind the fence. */
public final class FencedLink implements Link {
    private final RmaEndpoint rma;
    private int tag;
    private long header;
    private int length;

    public FencedLink(RmaEndpoint rma) {
        this.rma = rma;
    }

    @Override
    public long tryClaim(int tag, long header, int length) {
        this.tag = tag;
        this.header = header;
        this.length = length;
        long at = rma.staging().peek(length);
        return at != StagingBuffer.FULL && rma.queue.hasRoom(1) ? at : REFUSED;
    }

    @Override
    public MemorySegment claimed() {
        return rma.staging().memory();
    }

    @Override
    public void commit() {
        RmaOp op = rma.newSend(tag, header, length, null);
        rma.staging().assign(op, length);
        rma.submit(op);
    }

    @Override
    public void abort() {}

    @Override
    public Limits limits() {
        return rma.link.limits();
    }

    @Override
    public Route route() {
        return rma.link.route();
    }

    @Override
    public boolean isReady() {
        return rma.link.isReady();
    }

    @Override
    public void abandon(PeerException cause) {
        rma.link.abandon(cause);
    }

    @Override
    public boolean prefersPuts() {
        return rma.link.prefersPuts();
    }
}
