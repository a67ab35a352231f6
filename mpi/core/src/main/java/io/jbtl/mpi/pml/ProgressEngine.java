package io.jbtl.mpi.pml;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Threading;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.CollectiveParams;
import io.jbtl.mpi.internal.Counters;
import io.jbtl.mpi.internal.DiagnosisOptions;
import io.jbtl.mpi.internal.MpiParams;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.PeerException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One rank's messaging state, and the progress loop that moves it. Unless a method says otherwise, the caller holds the
 * {@link #lock}.
 */
public final class ProgressEngine {
    /** The clock is read once in this many rounds, a power of two. */
    private static final int ROUNDS_PER_TICK = 32;

    /** Nothing preempts a virtual thread, so one that keeps making progress gives up its carrier this often. */
    private static final long VIRTUAL_TIME_SLICE_NANOS = 5_000_000;

    /** How many faults of progress in a row a wait sits out before it concludes that no progress is possible. */
    private static final int MAX_FAULTS = 100;

    public final Context context;
    public final ProgressLock lock;
    public final ProgramThreads threads = new ProgramThreads(Thread.currentThread());
    public final Counters counters = new Counters();
    public final ContextIdTable contextIds = new ContextIdTable(this);
    public final SharedMemoryUses sharedMemory = new SharedMemoryUses();
    public final Loans loans = new Loans();
    public final RdmaRegions rdmaRegions;
    public final ChannelTable channels;
    public final BufferedSends bufferedSends;
    public final RendezvousSendTable rendezvousSends = new RendezvousSendTable();

    /** Whether it serves a package {@code mpi}, whose programs count on more than the standard promises. */
    public final boolean lenient;

    /** Is told of events only where {@link DiagnosisOptions} asks for that. */
    public final EngineObserver observer;

    final BusyNotices busyNotices = new BusyNotices();
    final UnexpectedMessagePool unexpectedPool = new UnexpectedMessagePool(counters, busyNotices);
    final RequestPool requests = new RequestPool(this);
    final StagingAreas stagingAreas;
    final BackgroundProgress background;

    /** Counts the pending requests, and whatever else needs progress while the program computes. */
    int pendingWork;

    /** How far the program has come, as {@link MessageHeaders#STAGE} tells it. */
    int stage;

    /** Whether closing has begun, so that nothing new may start. */
    boolean closing;

    /** The thread that is closing the layer, or has closed it. */
    volatile @Nullable Thread closer;

    private final Btl btl;
    private final WaitMonitor monitor = new WaitMonitor(this);
    private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
    private boolean anyDeferred;
    private long lastYield;
    private int rounds;
    private boolean closed;

    /** In a {@code lenient} engine, a standard send of up to {@code mpj_eager_limit} never waits for its receive. */
    public ProgressEngine(
            Btl btl, Threading threading, boolean lenient, Function<ProgressEngine, EngineObserver> tools) {
        this.btl = btl;
        this.lenient = lenient;
        Params params = btl.params();
        context = btl.context(0);
        lock = new ProgressLock(this, context, threading);
        background = new BackgroundProgress(this, context, threading);
        rdmaRegions = new RdmaRegions(context, rendezvousSends);
        stagingAreas = new StagingAreas(context, params.get(MpiParams.STAGING_PEERS));
        bufferedSends = new BufferedSends(
                this,
                lenient ? params.get(MpiParams.LENIENT_LIMIT) : -1,
                params.get(MpiParams.LENIENT_BUFFER),
                ranksOnThisHeap(btl));
        channels =
                new ChannelTable(this, btl.size(), params.get(MpiParams.EAGER_CREDIT), CollectiveParams.digest(params));
        FragmentHandler.install(this, context);
        context.share(loans);
        observer = tools.apply(this);
    }

    private static int ranksOnThisHeap(Btl btl) {
        int ranks = 0;
        for (int rank = 0; rank < btl.size(); rank++) {
            ranks += btl.jvm(rank) == btl.jvm(btl.rank()) ? 1 : 0;
        }
        return ranks;
    }

    /** Takes the lock to start something new. */
    public void enter() {
        lock.enter();
        if (closing) {
            lock.exit();
            throw closedException();
        }
    }

    /** Checks a span that an operation will read, or write. The caller need not hold the lock. */
    public TypedBuffer checkSpan(Span span, boolean written) {
        TypedBuffer memory = (TypedBuffer) span;
        memory.check(written, lock.isShared());
        return memory;
    }

    /** Makes one round of progress, and returns whether anything happened. */
    public boolean progress(boolean mayIdle) {
        boolean worked = (anyDeferred || channels.anyQueued || closed) && catchUp();
        worked |= (mayIdle && !worked ? context.progressOrIdle() : context.progress()) != 0;
        if ((++rounds & (ROUNDS_PER_TICK - 1)) == 0) {
            tick();
        }
        if (DiagnosisOptions.CHECK) {
            observer.progressed();
        }
        return (anyDeferred && runDeferred()) || worked;
    }

    /** Does the work that earlier rounds have left. */
    private boolean catchUp() {
        if (closed) {
            throw closedException();
        }
        boolean worked = runDeferred();
        return channels.flush() || worked;
    }

    private void tick() {
        long now = System.nanoTime();
        if (Thread.currentThread().isVirtual() && now - lastYield > VIRTUAL_TIME_SLICE_NANOS) {
            LockSupport.parkNanos(1_000); // After a yield, the scheduler may pick this thread again.
            lastYield = System.nanoTime();
        }
        monitor.lookIfDue(now);
    }

    /** Makes progress, or lets another thread make it, until {@code goal} holds. */
    public void await(BooleanSupplier goal) {
        if (DiagnosisOptions.CHECK) {
            observer.waiting(goal);
        }
        try {
            lock.waiting.await(goal);
        } finally {
            if (DiagnosisOptions.CHECK) {
                observer.waiting(null);
            }
        }
    }

    /** Goes on waiting after progress has thrown something that is not about the goal. If it keeps throwing, every operation fails. */
    public void awaitDespite(Throwable fault, BooleanSupplier goal) {
        for (int faults = 0; !goal.getAsBoolean() && faults < MAX_FAULTS; faults++) {
            try {
                await(goal);
            } catch (RuntimeException | Error another) {
                if (!another.equals(fault)) {
                    fault.addSuppressed(another);
                }
            }
        }
        if (!goal.getAsBoolean()) {
            channels.endAll(new BtlException("this Mpi has stopped, because progress keeps failing: " + fault, fault));
        }
    }

    /** Returns what the thread that makes progress waits for, or null. A tool may call it without the lock. */
    public @Nullable BooleanSupplier awaitedGoal() {
        return lock.waiting.leadersGoal();
    }

    public int rounds() {
        return rounds;
    }

    /** Counts something other than a request that needs progress while the program computes, with 1, or its end, with -1. */
    public void countPendingWork(int change) {
        pendingWork += change;
    }

    public boolean hasPendingWork() {
        return pendingWork != 0 || anyDeferred || channels.anyQueued;
    }

    /** Returns whether progress could end a request although no peer made another call. */
    public boolean hasOwnWork() {
        return anyDeferred || channels.isMovingData();
    }

    /** Runs {@code task} in progress, outside any handler. */
    public void defer(Runnable task) {
        deferred.add(task);
        anyDeferred = true;
    }

    /** Has the next round of progress throw a fault that the current call must not, because it has a result to return. */
    public void deferThrow(Throwable fault) {
        defer(() -> {
            throw unchecked(fault);
        });
    }

    /** Throws an {@link Error}, and returns any other fault for the caller to throw. */
    static RuntimeException unchecked(Throwable fault) {
        if (fault instanceof Error error) {
            throw error;
        }
        return (RuntimeException) fault;
    }

    public boolean runDeferred() {
        boolean any = anyDeferred;
        for (Runnable task; (task = deferred.poll()) != null; ) {
            task.run();
        }
        anyDeferred = false;
        return any;
    }

    /** Returns the failure of one of the ranks, or null if none is known. */
    public @Nullable PeerException failureAmong(RankMap ranks) {
        return channels.failureAmong(ranks, true);
    }

    public boolean isOpen() {
        return !closing;
    }

    public static BtlException closedWhilePending() {
        return new BtlException("the Mpi was closed while this operation was pending");
    }

    /** Notes that the program has ended, and that only a last barrier will follow. Peers that wait for anything else are told. */
    public void beginFinalize() {
        stage = MessageHeaders.FINALIZING;
        channels.reportStage();
    }

    /** Fails the receives, lets the transfers end, and runs {@code lastly}. */
    public void close(Runnable lastly) {
        if (closing) {
            return;
        }
        closing = true;
        background.stop();
        try {
            if (DiagnosisOptions.ANY) {
                observer.closing();
            }
            contextIds.shutAll(closedWhilePending());
            sharedMemory.closeAll();
            if (!isQuiet()) {
                awaitTransfers();
            }
            bufferedSends.throwIfAnyFailed();
        } finally {
            end(lastly);
        }
    }

    private void end(Runnable lastly) {
        try {
            channels.endAll(closedWhilePending());
            runDeferred();
        } finally {
            closed = true;
            closer = Thread.currentThread();
            try {
                lastly.run();
            } finally {
                lock.close();
            }
        }
    }

    /** Closes the engine and its layer for a program that exits without doing so. It takes the lock itself. */
    public void closeAtExit() {
        lock.enter();
        try {
            close(btl::close);
        } finally {
            lock.exit();
        }
    }

    /**
     * Waits for a peer as long as it lives, unless the user has set a timeout. A peer that closes too refuses the sends that it has not
     * matched, and one that waits for a further message of this rank's is told that none will come. So neither waits for the other.
     */
    private void awaitTransfers() {
        stage = MessageHeaders.CLOSING;
        channels.reportStage();
        Duration timeout = btl.params().get(MpiParams.CLOSE_TIMEOUT);
        long start = System.nanoTime();
        await(() -> isQuiet() || System.nanoTime() - start > timeout.toNanos());
        if (isQuiet()) {
            return;
        }
        List<Integer> ranks = channels.busyRanks();
        String late = "mpi_close_timeout, " + timeout.toMillis() + " ms, on "
                + (ranks.isEmpty() ? "ranks that have yet to finish a collective" : "transfers with ranks " + ranks);
        if (btl.params().explain(MpiParams.CLOSE_TIMEOUT).asked() != null) {
            throw new BtlException("closing gave up after " + late + ": await or cancel every request before closing");
        }
        System.getLogger("io.jbtl")
                .log(
                        System.Logger.Level.WARNING,
                        "rank " + btl.rank() + ": closing still waits after " + late
                                + ". To give up on them, set that parameter");
        await(this::isQuiet);
    }

    private boolean isQuiet() {
        return sharedMemory.releaseUnused()
                && deferred.isEmpty()
                && channels.busyRanks().isEmpty();
    }

    private static IllegalStateException closedException() {
        return new IllegalStateException("this Mpi is closed: open a new one");
    }
}
