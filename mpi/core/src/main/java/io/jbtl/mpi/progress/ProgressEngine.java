package io.jbtl.mpi.progress;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Threading;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counters;
import io.jbtl.mpi.internal.MpiParams;
import io.jbtl.mpi.p2p.FastReceive;
import io.jbtl.mpi.p2p.RankMap;
import io.jbtl.mpi.p2p.ReceiveRequest;
import io.jbtl.mpi.p2p.SendRequest;
import io.jbtl.mpi.p2p.matching.ContextIdTable;
import io.jbtl.mpi.p2p.matching.UnexpectedMessagePool;
import io.jbtl.mpi.p2p.protocol.ChannelTable;
import io.jbtl.mpi.p2p.protocol.FragmentHandlers;
import io.jbtl.mpi.p2p.rendezvous.RdmaRegions;
import io.jbtl.mpi.p2p.rendezvous.RendezvousSendTable;
import io.jbtl.mpi.request.AbstractRequest;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.PeerException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One rank's messaging: its channels and mailboxes, and the progress that moves them. */
public final class ProgressEngine {
    private static final int ROUNDS_PER_LOOK_AT_CLOCK = 32;

    public final ProgressLock lock;
    public final Counters counters = new Counters();
    public final ContextIdTable contextIds = new ContextIdTable(this);

    public final RdmaRegions rdmaRegions;

    public final ChannelTable channels;
    public final FastReceive fastReceive;
    public final UnexpectedMessagePool unexpectedPool = new UnexpectedMessagePool(counters);
    public final RendezvousSendTable rendezvousSends = new RendezvousSendTable();

    /** The request of every send that left at once. */
    public final AbstractRequest sent = new AbstractRequest(this) {};

    private final Context context;
    private final ClosedPeerMonitor closedPeers;
    private final Duration closeTimeout;
    private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
    private final SendRequest blockingSend = new SendRequest(this);
    private final ReceiveRequest blockingReceive = new ReceiveRequest(this);
    private boolean sendLent;
    private boolean receiveLent;
    private int rounds;
    private boolean closing;
    private boolean closed;

    public ProgressEngine(Btl btl, Threading threading) {
        context = btl.context(0);
        fastReceive = new FastReceive(this, context);
        rdmaRegions = new RdmaRegions(context, rendezvousSends);
        lock = new ProgressLock(this, context, threading);
        channels = new ChannelTable(this, context, btl.size(), btl.params().get(MpiParams.EAGER_CREDIT));
        closedPeers = new ClosedPeerMonitor(channels, contextIds);
        closeTimeout = btl.params().get(MpiParams.CLOSE_TIMEOUT);
        sent.finish(null);
        new FragmentHandlers(this, context).install();
    }

    /** Enters the gate to start something new. */
    public void enter() {
        lock.enter();
        if (closing) {
            lock.exit();
            throw closedException();
        }
    }

    /** Checks a span that an operation will read, or write. */
    public TypedBuffer checkSpan(Span span, boolean written) {
        TypedBuffer memory = (TypedBuffer) span;
        memory.check(written, lock.isShared());
        return memory;
    }

    /** Makes one round of progress, and returns whether anything happened. */
    public boolean progress(boolean mayIdle) {
        if (closed) {
            throw closedException();
        }
        boolean worked = runDeferred();
        worked |= channels.flush();
        worked |= (mayIdle && !worked ? context.progressOrIdle() : context.progress()) != 0;
        if (++rounds % ROUNDS_PER_LOOK_AT_CLOCK == 0) {
            closedPeers.lookIfDue();
        }
        return runDeferred() || worked;
    }

    /** Returns whether a wait has nothing to do but take messages. */
    public boolean isAtRest() {
        return !lock.isShared() && deferred.isEmpty() && !channels.hasQueued();
    }

    /** Runs {@code task} in progress, outside any handler. */
    public void defer(Runnable task) {
        deferred.add(task);
    }

    public boolean runDeferred() {
        if (deferred.isEmpty()) {
            return false;
        }
        for (Runnable task; (task = deferred.poll()) != null; ) {
            task.run();
        }
        return true;
    }

    /** Waits for a request of the user's list. The caller is inside. */
    public int awaitAny(List<? extends @Nullable Request> requests) {
        boolean any = false;
        for (Request request : requests) {
            if (request instanceof AbstractRequest operation) {
                if (operation.engine != this) {
                    throw new IllegalArgumentException("a request in the list belongs to another Mpi");
                }
                operation.awaited = true;
                any = true;
            }
        }
        if (any && firstDone(requests) < 0) {
            lock.await(() -> firstDone(requests) >= 0);
        }
        return firstDone(requests);
    }

    private static int firstDone(List<? extends @Nullable Request> requests) {
        int index = 0;
        for (Request request : requests) {
            if (request != null && request.isDone()) {
                return index;
            }
            index++;
        }
        return -1;
    }

    /** Returns the send that blocking calls reuse, or a new one while another thread has that. */
    public SendRequest borrowSend() {
        if (sendLent) {
            return new SendRequest(this);
        }
        sendLent = true;
        return blockingSend;
    }

    public ReceiveRequest borrowReceive() {
        if (receiveLent) {
            return new ReceiveRequest(this);
        }
        receiveLent = true;
        return blockingReceive;
    }

    /** Ends a blocking call. If something else threw out of its wait, the caller's span must not stay in use. */
    @SuppressWarnings("ReferenceEquality") // An operation is its identity.
    public void giveBack(AbstractRequest operation) {
        if (!operation.isDone()) {
            operation.withdraw();
        }
        if (operation.isDone()) {
            receiveLent &= operation != blockingReceive;
            sendLent &= operation != blockingSend;
        }
    }

    /** Returns the failure of one of the ranks, or null if none is known. */
    public @Nullable PeerException failureAmong(RankMap ranks) {
        return channels.failureAmong(ranks);
    }

    public boolean isOpen() {
        return !closing;
    }

    public static BtlException closedWhilePending() {
        return new BtlException("the Mpi was closed while this operation was pending");
    }

    /** Fails the receives, lets transfers end, and runs {@code lastly}. The caller is inside. */
    public void close(Runnable lastly) {
        if (closing) {
            return;
        }
        closing = true;
        long start = System.nanoTime();
        try {
            contextIds.shutAll(closedWhilePending());
            lock.await(() -> isQuiet() || System.nanoTime() - start > closeTimeout.toNanos());
            if (!isQuiet()) {
                throw new BtlException("closing gave up after mpi_close_timeout, " + closeTimeout.toMillis()
                        + " ms, on transfers with ranks " + channels.busyRanks()
                        + ": await or cancel every request before closing");
            }
        } finally {
            channels.endAll(closedWhilePending());
            runDeferred();
            closed = true;
            lastly.run();
        }
    }

    private boolean isQuiet() {
        return deferred.isEmpty() && channels.busyRanks().isEmpty();
    }

    private static IllegalStateException closedException() {
        return new IllegalStateException("this Mpi is closed: open a new one");
    }
}
