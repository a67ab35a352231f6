package io.jbtl.spi.progress;

import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.endpoint.EndpointEngine;
import io.jbtl.spi.endpoint.ModuleSelector;
import io.jbtl.spi.endpoint.PeerTable;
import io.jbtl.spi.endpoint.TrafficCounters;
import io.jbtl.spi.internal.BaseParams;
import io.jbtl.spi.onesided.OneSidedEngine;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Worker;
import io.jbtl.spi.region.RegionTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The state behind a {@link Context}: its workers, endpoints and completions, and the progress loop over them. Unless a
 * method says otherwise, the caller has entered the {@link #guard}.
 */
public final class ContextEngine {
    public final int index;
    public final Job job;
    public final ModuleSelector modules;
    public final ContextGuard guard;
    public final CompletionQueue completions = new CompletionQueue(this);
    public final IdleStrategy idle;
    public final PeerTable peers;
    public final OneSidedEngine oneSided;

    private final Runnable discardClaim;
    private final Map<BtlModule, TrafficCounters> traffic = new ConcurrentHashMap<>();
    private Worker[] workers = {};

    /** The first of them, which a field reaches in fewer loads. It is set before any progress. */
    @SuppressWarnings("NullAway.Init")
    private Worker firstWorker;

    private boolean moreWorkers;
    private boolean closing;
    private boolean linksClosing;

    /** {@code discardClaim} aborts the context's open claim, if there is one. */
    public ContextEngine(
            int index, Job job, ModuleSelector modules, RegionTable regions, Params params, Runnable discardClaim) {
        this.index = index;
        this.job = job;
        this.modules = modules;
        this.discardClaim = discardClaim;
        this.guard = new ContextGuard(this, params.get(BaseParams.BIASED_GUARD), discardClaim);
        this.idle = new IdleStrategy(params.get(BaseParams.IDLE_TIME));
        this.peers = new PeerTable(this, modules, job);
        this.oneSided = new OneSidedEngine(this, regions);
    }

    /** Opens a worker of each provider. It enters the guard itself. */
    public void openWorkers(Inbox inbox) {
        Lease lease = guard.enter();
        try {
            workers = modules.openWorkers(index, inbox);
            firstWorker = workers[0];
            moreWorkers = workers.length > 1;
            idle.sleepOn(workers);
        } finally {
            lease.exit();
        }
    }

    /** Ends the current sleep, or else the next. Any thread may call it. */
    public void wakeUp() {
        idle.wakeUp();
    }

    public void discardClaim() {
        discardClaim.run();
    }

    /** Enters the guard, and refuses a call from a handler or completion. */
    public Lease enterToProgress() {
        return refuseIfNested(guard.enter());
    }

    /** Returns the lease of a caller that has just entered in order to make progress. */
    public Lease refuseIfNested(Lease lease) {
        if (lease.isNested()) {
            throw refuseNested(lease);
        }
        return lease;
    }

    private IllegalStateException refuseNested(Lease lease) {
        lease.exit();
        return new IllegalStateException("a handler or completion of " + this
                + " may not make progress, wait or close: note what is left to do, and return");
    }

    /** Makes progress, and returns a count of the work done. */
    public int work() {
        int work = firstWorker.progress();
        if (moreWorkers || oneSided.busy || oneSided.releasing || completions.pending) {
            work += workBeyondFirstWorker(false);
        }
        if (work != 0) {
            idle.reset();
        }
        return work;
    }

    /** Makes progress, and idles if there was nothing to do. */
    public int workOrIdle() {
        boolean spinning = idle.spinning;
        int work = spinning ? firstWorker.spin() : firstWorker.progress();
        if (moreWorkers || oneSided.busy || oneSided.releasing || completions.pending) {
            work += workBeyondFirstWorker(spinning);
        }
        idle.idle(work);
        return work;
    }

    private int workBeyondFirstWorker(boolean spinning) {
        int work = 0;
        for (int i = 1; i < workers.length; i++) {
            work += spinning ? workers[i].spin() : workers[i].progress();
        }
        if (oneSided.busy || oneSided.releasing) {
            work += oneSided.progress();
        }
        if (completions.pending) {
            work += runCallbacks();
        }
        return work;
    }

    private int runCallbacks() {
        int work = completions.run();
        BtlException error = completions.takeError();
        if (error != null) {
            throw error;
        }
        return work;
    }

    /** Starts to connect to {@code peer} through the chosen module. */
    public Link connect(ModuleSelector.Choice choice, Peer peer) {
        return workers[choice.provider()].connect(choice.module(), peer);
    }

    public TrafficCounters traffic(BtlModule module) {
        TrafficCounters fresh = new TrafficCounters();
        return Objects.requireNonNullElse(traffic.putIfAbsent(module, fresh), fresh);
    }

    public void checkNotClosing() {
        if (closing) {
            throw new IllegalStateException(this + " is closing, and takes no more operations");
        }
    }

    /** Ends a claim that a handler or completion left open, which would block the whole context. */
    public void discardForgottenClaim() {
        if (guard.isClaiming()) {
            discardClaim();
            completions.report(new BtlException(
                    "a handler or completion returned with a claim open, which was not sent: commit or close it"));
        }
    }

    /** Takes no more operations, and starts to release the remote regions. */
    public void beginClose() {
        closing = true;
        for (EndpointEngine endpoint : peers.all()) {
            endpoint.disableFastPath();
        }
        oneSided.beginClose();
    }

    public boolean areLinksClosing() {
        return linksClosing;
    }

    /** Tells the peers that nothing more will be sent. */
    public void closeLinks() {
        linksClosing = true;
        for (Worker worker : workers) {
            worker.beginClose();
        }
    }

    public boolean hasUndelivered() {
        for (Worker worker : workers) {
            if (worker.hasUndelivered()) {
                return true;
            }
        }
        return false;
    }

    public List<String> undelivered() {
        List<String> all = new ArrayList<>();
        for (Worker worker : workers) {
            all.addAll(worker.undelivered());
        }
        return all;
    }

    /** Releases the workers and fires the last completions. */
    public void finishClose(List<Exception> errors) {
        for (Worker worker : workers) {
            try {
                worker.close();
            } catch (RuntimeException e) {
                errors.add(e);
            }
        }
        try {
            oneSided.finishClose();
        } catch (RuntimeException e) {
            errors.add(e);
        }
        completions.run();
        BtlException error = completions.takeError();
        if (error != null) {
            errors.add(error);
        }
        guard.close();
    }

    @Override
    public String toString() {
        return "context " + index + " of rank " + job.rank();
    }
}
