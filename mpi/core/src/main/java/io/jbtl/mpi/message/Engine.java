package io.jbtl.mpi.message;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Threading;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counters;
import io.jbtl.mpi.internal.MpiParams;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.PeerException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One rank's messaging: its channels and mailboxes, and the progress that moves them. */
public final class Engine {
    private static final int ROUNDS_PER_LOOK_AT_CLOCK = 32;

    public final Gate gate;
    public final Counters counters = new Counters();
    public final Mailboxes mailboxes = new Mailboxes(this);

    public final Exposed exposed;

    final Channels channels;
    final Vigil vigil;
    final Envelopes envelopes = new Envelopes(counters);
    final Offers offers = new Offers();

    /** The request of every send that left at once. */
    final Operation sent = new Operation(this) {};

    private final Context context;
    private final Watch watch;
    private final Duration closeTimeout;
    private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
    private final Send blockingSend = new Send(this);
    private final Receive blockingReceive = new Receive(this);
    private boolean sendLent;
    private boolean receiveLent;
    private int rounds;
    private boolean closing;
    private boolean closed;

    public Engine(Btl btl, Threading threading) {
        context = btl.context(0);
        vigil = new Vigil(this, context);
        exposed = new Exposed(context, offers);
        gate = new Gate(this, context, threading);
        channels = new Channels(this, context, btl.size(), btl.params().get(MpiParams.EAGER_CREDIT));
        watch = new Watch(channels, mailboxes);
        closeTimeout = btl.params().get(MpiParams.CLOSE_TIMEOUT);
        sent.finish(null);
        new Arrivals(this, context).install();
    }

    /** Enters the gate to start something new. */
    public void enter() {
        gate.enter();
        if (closing) {
            gate.exit();
            throw closedException();
        }
    }

    /** Checks a span that an operation will read, or write. */
    public TypedBuffer admit(Span span, boolean written) {
        TypedBuffer memory = (TypedBuffer) span;
        memory.check(written, gate.isShared());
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
            watch.lookIfDue();
        }
        return runDeferred() || worked;
    }

    /** Returns whether a wait has nothing to do but take messages. */
    boolean isAtRest() {
        return !gate.isShared() && deferred.isEmpty() && !channels.hasQueued();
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
            if (request instanceof Operation operation) {
                if (operation.engine != this) {
                    throw new IllegalArgumentException("a request in the list belongs to another Mpi");
                }
                operation.awaited = true;
                any = true;
            }
        }
        if (any && firstDone(requests) < 0) {
            gate.await(() -> firstDone(requests) >= 0);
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
    Send borrowSend() {
        if (sendLent) {
            return new Send(this);
        }
        sendLent = true;
        return blockingSend;
    }

    Receive borrowReceive() {
        if (receiveLent) {
            return new Receive(this);
        }
        receiveLent = true;
        return blockingReceive;
    }

    /** Ends a blocking call. If something else threw out of its wait, the caller's span must not stay in use. */
    @SuppressWarnings("ReferenceEquality") // An operation is its identity.
    void giveBack(Operation operation) {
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

    static BtlException closedWhilePending() {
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
            mailboxes.shutAll(closedWhilePending());
            gate.await(() -> isQuiet() || System.nanoTime() - start > closeTimeout.toNanos());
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
