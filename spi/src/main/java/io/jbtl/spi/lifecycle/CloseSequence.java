package io.jbtl.spi.lifecycle;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.region.RegionTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** The steps of closing the contexts, in order. Each runs even if one before it failed. */
public final class CloseSequence {
    private static final long NAP_NANOS = 100_000;

    private final List<ContextEngine> contexts;
    private final List<Lease> leases = new ArrayList<>();
    private final List<RuntimeException> errors = new ArrayList<>();

    /** Enters every context, or throws and leaves them all as they were. */
    public CloseSequence(List<ContextEngine> contexts) {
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

    public void closeContexts(RegionTable regions, Duration timeout) {
        long start = System.nanoTime();
        contexts.forEach(context -> attempt(context::beginClose));
        // One-sided work needs messages both ways, so it ends before the links do.
        drain(start, timeout, context -> context.oneSided.unsettled(), regions::tryCloseAll);
        contexts.forEach(context -> attempt(context::closeLinks));
        var _ = work();
        drain(start, timeout, ContextEngine::undelivered, () -> true);
        contexts.forEach(context -> context.finishClose(this::note));
        attempt(regions::close);
        leases.forEach(Lease::exit);
    }

    /** Makes progress until no context has anything {@code atRisk} and {@code done} holds, or the time is up. */
    private void drain(
            long start, Duration timeout, Function<ContextEngine, List<String>> atRisk, BooleanSupplier done) {
        for (int work = 1; ; ) {
            List<String> left =
                    contexts.stream().flatMap(atRisk.andThen(List::stream)).toList();
            if (done.getAsBoolean() && left.isEmpty()) {
                return;
            }
            if (System.nanoTime() - start > timeout.toNanos()) {
                if (!left.isEmpty()) {
                    note(new BtlException("closing gave up after btl_base_close_timeout, " + timeout.toMillis()
                            + " ms, and messages may be lost: " + String.join("; ", left)));
                }
                return;
            }
            if (work == 0) {
                LockSupport.parkNanos(NAP_NANOS);
            }
            work = work();
        }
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

    public void attempt(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            note(e);
        }
    }

    private void note(RuntimeException error) {
        if (errors.size() < 16 && !errors.contains(error)) {
            errors.add(error);
        }
    }

    /** Throws what went wrong, if anything did. */
    public void finish() {
        if (!errors.isEmpty()) {
            RuntimeException first = errors.getFirst();
            BtlException all = new BtlException("the layer is closed, but " + first.getMessage(), first);
            errors.subList(1, errors.size()).forEach(all::addSuppressed);
            throw all;
        }
    }
}
