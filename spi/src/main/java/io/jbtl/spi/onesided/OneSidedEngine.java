package io.jbtl.spi.onesided;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.region.LocalRegion;
import io.jbtl.spi.region.RegionExport;
import io.jbtl.spi.region.RegionTable;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A context's one-sided state: its {@link RmaEndpoint}s, of which progress visits only those with work, and the pool of operations. */
public final class OneSidedEngine {
    public final RegionTable regions;

    /** Whether an endpoint has work. */
    public boolean busy;

    /** Whether any thread has left a region to revoke or to free. */
    public volatile boolean releasing;

    private final ContextEngine context;
    private final List<RmaEndpoint> endpoints = new ArrayList<>();
    private final ArrayDeque<RmaEndpoint> active = new ArrayDeque<>();
    private final ArrayDeque<RmaOp> pool = new ArrayDeque<>();
    private final Queue<RegionExport> revoked = new ConcurrentLinkedQueue<>();
    private final Queue<LocalRegion> unused = new ConcurrentLinkedQueue<>();

    public OneSidedEngine(ContextEngine context, RegionTable regions) {
        this.context = context;
        this.regions = regions;
    }

    public RmaEndpoint add(RmaEndpoint rma) {
        endpoints.add(rma);
        return rma;
    }

    public void activate(RmaEndpoint rma) {
        rma.active = true;
        active.add(rma);
        busy = true;
    }

    /** Has progress tell a holder that its key is revoked. Any thread may call it. */
    public void revokeLater(RegionExport export) {
        revoked.add(export);
        releasing = true;
        context.wakeUp();
    }

    /** Has progress free a region that nobody waits for. Any thread may call it. */
    public void freeLater(LocalRegion region) {
        unused.add(region);
        releasing = true;
        context.wakeUp();
    }

    private void releaseRegions() {
        releasing = false;
        try {
            for (RegionExport export = revoked.poll(); export != null; export = revoked.poll()) {
                export.rma.exports.revoke(export);
            }
            for (int left = unused.size(); left > 0; left--) {
                LocalRegion region = unused.remove();
                if (!region.tryFinish()) { // A native call or I/O holds its arena.
                    unused.add(region);
                }
            }
        } finally {
            if (!revoked.isEmpty() || !unused.isEmpty()) {
                releasing = true;
            }
        }
    }

    public int progress() {
        if (releasing) {
            releaseRegions();
        }
        int work = 0;
        for (int turns = active.size(); turns > 0; turns--) {
            // It stays in the queue while it runs, so that a provider's exception cannot lose it.
            RmaEndpoint rma = active.element();
            boolean hadEnded = rma.hasEnded();
            work += rma.progress();
            active.remove();
            rma.active = !rma.isIdle() || hadEnded != rma.hasEnded();
            if (rma.active) {
                active.add(rma);
            }
        }
        busy = !active.isEmpty();
        return work;
    }

    public RmaOp newOp(RmaOp.Kind kind, @Nullable Completion completion) {
        RmaOp op = pool.isEmpty() ? new RmaOp() : pool.pop();
        op.kind = kind;
        op.references = 1;
        if (completion != null) {
            op.completion = completion;
            context.completions.expect();
        }
        return op;
    }

    /** Releases an ended operation's buffers, queues its completion and returns it to the pool. */
    public void finish(RmaOp op) {
        if (op.region != null) {
            op.region.endUse();
        }
        if (op.staging != null) {
            op.staging.release();
        }
        if (op.fetch != null && op.error != null) {
            op.fetch.fail(op.error);
        } else if (op.fetch != null) {
            op.fetch.succeed(op.length == Integer.BYTES ? (int) op.value : op.value);
        }
        if (op.completion != null) {
            context.completions.complete(op.completion, op.error);
        }
        if (op.whole != null) {
            endPart(op.whole, op.error);
        }
        op.clear();
        pool.push(op);
    }

    /** Flushes every endpoint that has something to flush. */
    public void flush(Completion completion) {
        RmaOp whole = newOp(RmaOp.Kind.FLUSH, completion);
        for (int i = 0; i < endpoints.size(); i++) {
            RmaEndpoint rma = endpoints.get(i);
            if (rma.needsFlush()) {
                RmaOp part = newOp(RmaOp.Kind.FLUSH, null);
                part.whole = whole;
                whole.references++;
                rma.submit(part);
            }
        }
        VarHandle.fullFence();
        endPart(whole, null);
    }

    private void endPart(RmaOp whole, @Nullable BtlException error) {
        if (error != null) {
            whole.fail(error);
        }
        if (--whole.references == 0) {
            finish(whole);
        }
    }

    public void beginClose() {
        for (RmaEndpoint rma : endpoints) {
            rma.imports.releaseAll(new IllegalStateException(context + " has closed, and with it its remote regions"));
        }
    }

    /** Describes each endpoint that would lose something if the workers closed now. */
    public List<String> unsettled() {
        List<String> all = new ArrayList<>();
        for (RmaEndpoint rma : endpoints) {
            if (!rma.isSettled()) {
                all.add(rma.toString());
            }
        }
        return all;
    }

    public void finishClose() {
        for (RmaEndpoint rma : endpoints) {
            rma.close(new BtlException(context + " closed before the operation had ended"));
        }
    }
}
