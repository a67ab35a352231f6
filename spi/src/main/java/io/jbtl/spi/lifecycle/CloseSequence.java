package io.jbtl.spi.lifecycle;

import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.internal.BaseParams;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.region.RegionTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The steps of closing the contexts, in order. Each runs even if one before it failed. */
public final class CloseSequence {
    /** A nap is an eighth of the wait so far, within these bounds. */
    private static final long SHORTEST_NAP_NANOS = 100_000;

    private static final long LONGEST_NAP_NANOS = 5_000_000;

    private final List<ContextEngine> contexts;
    private final Job job;
    private final Duration timeout;
    private final long start = System.nanoTime();
    private final List<Lease> leases = new ArrayList<>();
    private final List<Exception> errors = new ArrayList<>();
    private long warnAfterNanos;

    /** Enters every context, or throws and leaves them all as they were. */
    public CloseSequence(List<ContextEngine> contexts, Job job, Params params) {
        this.job = job;
        timeout = BaseParams.limit(params, BaseParams.CLOSE_TIMEOUT);
        warnAfterNanos = params.get(BaseParams.CLOSE_TIMEOUT).toNanos();
        this.contexts = contexts;
        try {
            for (ContextEngine context : contexts) {
                if (context.guard.isClaimingHere()) {
                    context.discardClaim();
                }
                leases.add(context.enterToProgress());
            }
        } catch (RuntimeException e) {
            leases.forEach(Lease::exit);
            throw e;
        }
    }

    public void closeContexts(RegionTable regions) {
        for (ContextEngine context : contexts) {
            try {
                context.beginClose();
            } catch (RuntimeException e) {
                note(e);
            }
        }
        // One-sided work needs messages both ways, so it ends before the links do.
        drain(regions);
        for (ContextEngine context : contexts) {
            try {
                context.closeLinks();
            } catch (RuntimeException e) {
                note(e);
            }
        }
        var _ = work();
        drain(null);
        for (ContextEngine context : contexts) {
            context.finishClose(errors);
        }
        close(regions);
        for (Lease lease : leases) {
            lease.exit();
        }
    }

    /** Makes progress until the time is up, or nothing is at risk: no region or one-sided operation if {@code regions} is given, and otherwise no message. */
    private void drain(@Nullable RegionTable regions) {
        for (int work = 1; ; ) {
            boolean atRisk = false;
            for (ContextEngine context : contexts) {
                atRisk |= regions != null ? !context.oneSided.unsettled().isEmpty() : context.hasUndelivered();
            }
            if ((regions == null || regions.tryCloseAll()) && !atRisk) {
                return;
            }
            long waited = System.nanoTime() - start;
            if (waited > timeout.toNanos()) {
                if (atRisk) {
                    note(new BtlException("closing gave up after btl_base_close_timeout, " + timeout.toMillis()
                            + " ms, and messages may be lost: " + describeRisks(regions != null)));
                }
                return;
            }
            if (waited > warnAfterNanos && atRisk) {
                warnAfterNanos = Long.MAX_VALUE;
                job.warn("closing still waits for peers that live: " + describeRisks(regions != null)
                        + ". To give up on them, set btl_base_close_timeout");
            }
            if (work == 0) {
                LockSupport.parkNanos(Math.clamp(waited / 8, SHORTEST_NAP_NANOS, LONGEST_NAP_NANOS));
            }
            work = work();
        }
    }

    private String describeRisks(boolean oneSided) {
        List<String> risks = new ArrayList<>();
        for (ContextEngine context : contexts) {
            risks.addAll(oneSided ? context.oneSided.unsettled() : context.undelivered());
        }
        return String.join("; ", risks);
    }

    private int work() {
        int work = 0;
        for (ContextEngine context : contexts) {
            try {
                work += context.work();
            } catch (RuntimeException e) {
                note(e);
            }
        }
        return work;
    }

    public void close(AutoCloseable part) {
        try {
            part.close();
        } catch (Exception e) {
            note(e);
        }
    }

    private void note(Exception error) {
        if (errors.size() < 16 && !errors.contains(error)) {
            errors.add(error);
        }
    }

    /** Throws what went wrong, if anything did. */
    public void finish() {
        if (!errors.isEmpty()) {
            Exception first = errors.getFirst();
            BtlException all = new BtlException("the layer is closed, but " + first.getMessage(), first);
            errors.subList(1, errors.size()).forEach(all::addSuppressed);
            throw all;
        }
    }
}
