package io.jbtl.spi.fence;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.onesided.RmaDispatcher;
import io.jbtl.spi.onesided.RmaEndpoint;
import io.jbtl.spi.onesided.RmaOp;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's operations that cannot be issued yet, in order, and its flushes. The first operation waits until the
 * earlier epochs have taken effect on every lane that its own does not follow by itself. A fence is a mark on the
 * operation before it, so it takes no room, and it waits only for what was issued: never for what it holds back.
 */
public final class FenceQueue {
    /** The most operations that may wait. Flushes are bounded by their completions, releases by the imports. */
    public static final int CAPACITY = 1024;

    private final RmaEndpoint rma;
    private final LaneOrdering ordering;
    private final RmaDispatcher dispatcher;
    private final ArrayDeque<RmaOp> waiting = new ArrayDeque<>();
    private final ArrayDeque<RmaOp> flushes = new ArrayDeque<>();

    /** How many flushes the current barrier covers. Later ones wait for the next barrier. */
    private int batch;

    /** How many fences and sends wait. A new send may pass neither. */
    private int sendBlockers;

    /** The failure of an operation that has no completion, kept for a flush or for progress. */
    private @Nullable BtlException fault;

    public FenceQueue(RmaEndpoint rma, LaneOrdering ordering, RmaDispatcher dispatcher) {
        this.rma = rma;
        this.ordering = ordering;
        this.dispatcher = dispatcher;
    }

    public boolean hasRoom(int count) {
        return waiting.size() + count <= CAPACITY;
    }

    /** Returns whether an operation on any lane could go at once. */
    public boolean isClear() {
        return waiting.isEmpty() && ordering.fence.pending() == 0;
    }

    public boolean holdsSends() {
        return sendBlockers > 0 || (ordering.fence.pending() & ~RmaDispatcher.FOLLOWED_BY_MESSAGES) != 0;
    }

    public boolean isIdle() {
        return waiting.isEmpty() && flushes.isEmpty();
    }

    /** Returns whether a flush would have anything to wait for, or an error to report. */
    public boolean needsFlush() {
        return !waiting.isEmpty() || (ordering.unconfirmed() & ~LaneOrdering.SENDS) != 0 || fault != null;
    }

    public void add(RmaOp op) {
        waiting.add(op);
        if (op.kind == RmaOp.Kind.SEND) {
            sendBlockers++;
        }
    }

    public void fence() {
        RmaOp last = waiting.peekLast();
        if (last == null) {
            endEpoch();
        } else if (!last.endsEpoch) {
            last.endsEpoch = true;
            sendBlockers++;
        }
    }

    private void endEpoch() {
        VarHandle.releaseFence();
        rma.noteSends();
        ordering.raiseFence();
    }

    /** Issues what may go. It runs no code of the user's, so it never recurses. */
    public void issue() {
        while (!rma.hasEnded() && !waiting.isEmpty() && tryIssue(waiting.element())) {
            pass(waiting.remove());
        }
    }

    private boolean tryIssue(RmaOp op) {
        if (op.error != null || op.kind == RmaOp.Kind.FLUSH || op.kind == RmaOp.Kind.RELEASE) {
            return true;
        }
        if (op.remote != null && !op.remote.admits(op)) {
            return op.error != null;
        }
        int awaited = ~dispatcher.followedBy(op);
        if ((ordering.fence.pending() & awaited) != 0) {
            dispatcher.flush(ordering.fence.unstarted() & awaited);
            if ((ordering.fence.pending() & awaited) != 0) {
                return false;
            }
        }
        return dispatcher.tryIssue(op);
    }

    private void pass(RmaOp op) {
        rma.work++;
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
                rma.drop(op);
            }
            default -> rma.drop(op);
        }
    }

    /** Ends the flushes that have nothing left to wait for. */
    public void finishFlushes() {
        while (!flushes.isEmpty()) {
            if (batch == 0) {
                batch = flushes.size();
                ordering.raiseFlush();
            }
            dispatcher.flush(ordering.flush.unstarted());
            if (ordering.flush.pending() != 0) {
                return;
            }
            VarHandle.fullFence();
            finishBatch();
        }
    }

    private void finishBatch() {
        BtlException unreported = fault;
        for (; batch > 0; batch--) {
            RmaOp op = flushes.remove();
            rma.work++;
            if (op.kind == RmaOp.Kind.RELEASE) {
                rma.imports.detach(op.remote());
            } else if (fault != null) {
                op.fail(fault);
                unreported = null;
            }
            rma.drop(op);
        }
        fault = unreported;
    }

    /** Makes progress throw an error that no open flush will report, since the user may never flush. */
    public void reportFault() {
        if (fault != null && isIdle()) {
            rma.context.completions.report(fault);
            fault = null;
        }
    }

    public void noteFault(BtlException cause) {
        if (fault == null) {
            fault = cause;
            rma.activate();
        }
    }

    /** Ends everything that waits, with the endpoint's terminal error. */
    public void failAll(BtlException cause) {
        while (!isIdle()) {
            RmaOp op = flushes.isEmpty() ? waiting.remove() : flushes.remove();
            op.fail(cause);
            rma.work++;
            rma.drop(op);
        }
        batch = 0;
        sendBlockers = 0;
    }

    @Override
    public String toString() {
        return waiting.size() + " operations queued and " + flushes.size() + " flushes or releases open";
    }
}
