package io.jbtl.mpi.message;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Fragment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The receiving side of a rendezvous: it accepts the offer, and hands the data to the receive. */
final class Inflow extends Node implements Outgoing {
    private final Envelopes pool;
    private @Nullable Channel channel;
    private @Nullable Receive receive;
    private long sendId;
    private long wanted;
    private long position;
    private boolean accepted;
    private boolean headTaken;
    private @Nullable BtlException problem;

    Inflow(Envelopes pool) {
        this.pool = pool;
    }

    /** Answers the offer. The caller then stores its first {@code head} bytes, and calls {@link #headTaken}. */
    void start(Channel channel, Receive receive, long sendId, long wanted, int head) {
        this.channel = channel;
        this.receive = receive;
        this.sendId = sendId;
        this.wanted = wanted;
        position = head;
        accepted = false;
        headTaken = false;
        problem = null;
        channel.submit(this);
    }

    void headTaken() {
        headTaken = true;
        endIfDue();
    }

    @Override
    public boolean emit() {
        return Objects.requireNonNull(channel).tryControl(Wire.ACCEPT, sendId, wanted);
    }

    @Override
    public void emitted() {
        accepted = true;
        if (position < wanted) {
            Objects.requireNonNull(channel).inflows.add(this);
        }
        endIfDue();
    }

    long remaining() {
        return wanted - position;
    }

    void take(Fragment fragment) {
        int bytes = fragment.length();
        Objects.requireNonNull(receive).take(position, fragment, 0, bytes);
        position += bytes;
        if (position == wanted) {
            Objects.requireNonNull(channel).inflows.remove(this);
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
            Receive ended = Objects.requireNonNull(receive);
            BtlException cause = problem;
            receive = null;
            pool.recycle(this);
            if (cause == null) {
                ended.complete();
            } else {
                ended.fail(cause);
            }
        }
    }
}
