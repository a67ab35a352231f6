package io.jbtl.spi;

import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's operations that cannot be issued yet, in order, and its flushes. The first operation waits until the
 * earlier epochs have taken effect on every lane that its own does not follow by itself. A fence is a mark on the
 * operation before it, so it takes no room, and it waits only for what was issued: never for what it holds back.
 */
final class FenceQueue {
    /** The most operations that may wait. Flushes are bounded by their completions, releases by the attachments. */
    static final int CAPACITY = 1024;

    private final Channel channel;
    private final Ordering ordering;
    private final Carriers carriers;
    private final ArrayDeque<Op> waiting = new ArrayDeque<>();
    private final ArrayDeque<Op> flushes = new ArrayDeque<>();

    /** How many of the flushes the barrier stands for. The rest came later, and get the next. */
    private int batch;

    /** How many fences and sends wait. A new send may pass neither. */
    private int sendBlockers;

    /** The failure of an operation that has no completion, kept for a flush or for progress. */
    private @Nullable BtlException fault;

    FenceQueue(Channel channel, Ordering ordering, Carriers carriers) {
        this.channel = channel;
        this.ordering = ordering;
        this.carriers = carriers;
    }

    boolean hasRoom(int count) {
        return waiting.size() + count <= CAPACITY;
    }

    /** Returns whether an operation on any lane could go at once. */
    boolean isClear() {
        return waiting.isEmpty() && ordering.fence.pending() == 0;
    }

    boolean holdsSends() {
        return sendBlockers > 0 || (ordering.fence.pending() & ~Carriers.FOLLOWED_BY_MESSAGES) != 0;
    }

    boolean isIdle() {
        return waiting.isEmpty() && flushes.isEmpty();
    }

    /** Returns whether a flush would have anything to wait for, or to tell. */
    boolean needsFlush() {
        return !waiting.isEmpty() || (ordering.unconfirmed() & ~Ordering.SENDS) != 0 || fault != null;
    }

    void add(Op op) {
        waiting.add(op);
        if (op.kind == Op.Kind.SEND) {
            sendBlockers++;
        }
    }

    void fence() {
        Op last = waiting.peekLast();
        if (last == null) {
            endEpoch();
        } else if (!last.endsEpoch) {
            last.endsEpoch = true;
            sendBlockers++;
        }
    }

    private void endEpoch() {
        VarHandle.releaseFence();
        channel.noteSends();
        ordering.raiseFence();
    }

    /** Issues what may go. It runs no code of the user's, so it never recurses. */
    void issue() {
        while (!channel.hasEnded() && !waiting.isEmpty() && tryIssue(waiting.element())) {
            pass(waiting.remove());
        }
    }

    private boolean tryIssue(Op op) {
        if (op.error != null || op.kind == Op.Kind.FLUSH || op.kind == Op.Kind.RELEASE) {
            return true;
        }
        if (op.remote != null && !op.remote.admits(op)) {
            return op.error != null;
        }
        int awaited = ~carriers.followedBy(op);
        if ((ordering.fence.pending() & awaited) != 0) {
            carriers.flush(ordering.fence.unstarted() & awaited);
            if ((ordering.fence.pending() & awaited) != 0) {
                return false;
            }
        }
        return carriers.tryIssue(op);
    }

    private void pass(Op op) {
        channel.work++;
        if (op.endsEpoch) {
            sendBlockers--;
            endEpoch();
        }
        if (op.signalled && op.error != null) {
            waiting.element().fail(op.error);
        }
        switch (op.kind) {
            case FLUSH, RELEASE -> flushes.add(op);
            case SEND -> {
                sendBlockers--;
                channel.drop(op);
            }
            default -> channel.drop(op);
        }
    }

    /** Ends the flushes that have nothing left to wait for. */
    void finishFlushes() {
        while (!flushes.isEmpty()) {
            if (batch == 0) {
                batch = flushes.size();
                ordering.raiseFlush();
            }
            carriers.flush(ordering.flush.unstarted());
            if (ordering.flush.pending() != 0) {
                return;
            }
            VarHandle.fullFence();
            finishBatch();
        }
    }

    private void finishBatch() {
        BtlException untold = fault;
        for (; batch > 0; batch--) {
            Op op = flushes.remove();
            channel.work++;
            if (op.kind == Op.Kind.RELEASE) {
                channel.attachments.letGo(op.remote());
            } else if (fault != null) {
                op.fail(fault);
                untold = null;
            }
            channel.drop(op);
        }
        fault = untold;
    }

    /** Has progress throw the fault that no flush is going to take, since the user may never flush. */
    void tellFault() {
        if (fault != null && isIdle()) {
            channel.context.callbacks.report(fault);
            fault = null;
        }
    }

    void noteFault(BtlException cause) {
        if (fault == null) {
            fault = cause;
            channel.activate();
        }
    }

    /** Ends everything that waits, with the endpoint's terminal error. */
    void failAll(BtlException cause) {
        while (!isIdle()) {
            Op op = flushes.isEmpty() ? waiting.remove() : flushes.remove();
            op.fail(cause);
            channel.work++;
            channel.drop(op);
        }
        batch = 0;
        sendBlockers = 0;
    }

    @Override
    public String toString() {
        return waiting.size() + " operations queued and " + flushes.size() + " flushes or releases open";
    }
}
