package io.jbtl.mpi.p2p.rendezvous;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.ListItem;
import io.jbtl.mpi.p2p.ReceiveRequest;
import io.jbtl.mpi.p2p.protocol.EagerChannel;
import io.jbtl.mpi.p2p.protocol.MessageHeaders;
import io.jbtl.mpi.p2p.protocol.QueuedMessage;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Fragment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of a rendezvous. It reads the data itself where that takes fewer copies than fragments, which take
 * two, and then asks for none of it. Otherwise its CTS asks for the data, and it hands the fragments to the receive.
 */
public final class RendezvousReceive extends ListItem implements QueuedMessage, Completion {
    private final ProgressEngine engine;
    private @Nullable EagerChannel channel;
    private @Nullable ReceiveRequest receive;
    private long sendId;
    private long wanted;
    private long position;
    private boolean accepted;
    private boolean headTaken;
    private @Nullable BtlException problem;

    public RendezvousReceive(ProgressEngine engine) {
        this.engine = engine;
    }

    /** Takes up an RTS. The caller then stores its first {@code head} bytes, and calls {@link #headTaken}. */
    public void start(
            EagerChannel channel, ReceiveRequest receive, long ids, long regionOffset, long wanted, int head) {
        this.channel = channel;
        this.receive = receive;
        this.sendId = MessageHeaders.sendId(ids);
        this.wanted = wanted;
        position = head;
        accepted = false;
        headTaken = false;
        problem = null;
        RdmaPeerRegion remote = head == 0 ? channel.remote(MessageHeaders.regionId(ids)) : null;
        if (remote == null
                || !remote.isReadable(regionOffset, wanted)
                || !read(remote, regionOffset, receive, channel)) {
            channel.inboundStaging().expect(wanted - head);
            channel.submit(this);
        }
    }

    private boolean read(RdmaPeerRegion remote, long offset, ReceiveRequest into, EagerChannel from) {
        TypedBuffer mapping = remote.mapping();
        if (mapping != null) {
            from.reads++;
            into.take(mapping, offset, wanted);
            onComplete(null);
            return true;
        }
        if (wanted == 0 || !(into.sink() instanceof TypedBuffer target)) {
            return false;
        }
        RdmaRegions.Entry local = engine.rdmaRegions.holding(target);
        if (local == null) {
            return false;
        }
        long at = target.address() + into.offset() - local.address();
        try {
            boolean started = !remote.region
                    .tryGet(offset, local.region(), at, wanted, this)
                    .shouldRetry();
            from.reads += started ? 1 : 0;
            return started;
        } catch (BtlException | IllegalStateException gone) {
            return false;
        }
    }

    /** The read has ended. If it failed, fragments carry the data, or report what is wrong. */
    @Override
    public void onComplete(@Nullable BtlException error) {
        if (error == null) {
            engine.counters.add(Counter.RDMA_RECEIVES, 1);
            wanted = 0;
        }
        channel().reads--;
        channel().submit(this);
    }

    private EagerChannel channel() {
        return Objects.requireNonNull(channel);
    }

    public void headTaken() {
        headTaken = true;
        endIfDue();
    }

    @Override
    public boolean emit() {
        return channel().tryControl(MessageHeaders.CTS, sendId, wanted);
    }

    @Override
    public void emitted() {
        accepted = true;
        if (position < wanted) {
            channel().incoming.add(this);
        }
        endIfDue();
    }

    public long remaining() {
        return wanted - position;
    }

    public void take(Fragment fragment) {
        int bytes = fragment.length();
        Objects.requireNonNull(receive).take(position, fragment, 0, bytes);
        advance(bytes);
    }

    /** Takes the next bytes from a staging area. */
    void take(TypedBuffer area, long at, long bytes) {
        engine.counters.add(Counter.STAGED_CHUNKS, 1);
        Objects.requireNonNull(receive).take(position, area, at, bytes);
        advance(bytes);
    }

    private void advance(long bytes) {
        position += bytes;
        if (position == wanted) {
            channel().incoming.remove(this);
            endIfDue();
        }
    }

    @Override
    public void fail(BtlException cause) {
        problem = cause;
        endIfDue();
    }

    /** A receive ends only once its answer has left, or the sender would wait for this rank's next call. */
    private void endIfDue() {
        if (headTaken && (problem != null || (accepted && position == wanted))) {
            ReceiveRequest ended = Objects.requireNonNull(receive);
            BtlException cause = problem;
            receive = null;
            engine.unexpectedPool.recycle(this);
            if (cause == null) {
                ended.complete();
            } else {
                ended.fail(cause);
            }
        }
    }
}
