package io.jbtl.proxy;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.ReceiveHandler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Owns one context, and serves the tasks that other threads bring, in rounds. Any thread may {@link #schedule}. */
final class ProxyThread {
    /** The bytes that a task may post in one round: enough to fill a packet, and little to wait behind. */
    private static final long QUANTUM = 32 * 1024;

    /** What a task gets in a round in which a more urgent one had more than it could post. */
    private static final long LEFTOVER = QUANTUM / 8;

    private static final long NAP_NANOS = 10_000_000;

    /** A context whose progress throws this many times in a row will not recover. */
    private static final int HOPELESS = 100;

    private final Hub hub;
    private final Context context;
    private final Greeter greeter;
    private final Thread thread;
    private final Queue<Task> mailbox = new ConcurrentLinkedQueue<>();

    /** Most urgent first. */
    private final List<Task> active = new ArrayList<>();

    private final Map<Integer, PeerException> failed = new HashMap<>();
    private final List<Runnable> removals = new ArrayList<>();
    private volatile boolean stopping;
    private int errorsInARow;

    ProxyThread(Hub hub, Context context, String name) {
        this.hub = hub;
        this.context = context;
        this.greeter = new Greeter(this, hub.settings());
        this.thread = Thread.ofPlatform().name(name).daemon().unstarted(this::run);
    }

    /** The handlers stay after the thread has stopped, because closing the layer may still deliver credit. */
    void installHandlers() {
        context.onPeerFailure(failure -> {
            failed.put(failure.rank(), failure);
            hub.peerFailed(failure);
        });
        removals.add(context::removeFailureHandler);
        Arrivals arrivals = new Arrivals(hub, this);
        on(Wire.HELLO, greeter::onHello);
        on(Wire.WELCOME, greeter::onWelcome);
        on(Wire.FIRST, arrivals::onFirst);
        on(Wire.MORE, arrivals::onMore);
        on(Wire.CREDIT, arrivals::onCredit);
    }

    private void on(int tag, ReceiveHandler handler) {
        context.onReceive(tag, handler);
        removals.add(() -> context.removeHandler(tag));
    }

    /** Leaves the context as it was, for a proxy that cannot start. */
    void removeHandlers() {
        removals.forEach(Runnable::run);
    }

    void start() {
        thread.start();
    }

    void schedule(Task task) {
        mailbox.add(task);
        context.wakeUp();
    }

    void stop() {
        stopping = true;
        context.wakeUp();
        LockSupport.unpark(thread);
    }

    boolean isAlive() {
        return thread.isAlive();
    }

    Context context() {
        return context;
    }

    Greeter greeter() {
        return greeter;
    }

    /** Returns why an endpoint will carry nothing more, or null if it may. */
    @Nullable
    PeerException endOf(Endpoint endpoint) {
        return switch (endpoint.state()) {
            case CONNECTING, READY -> null;
            case CLOSED -> PeerException.closed(endpoint.rank());
            case FAILED -> failed.get(endpoint.rank());
        };
    }

    /** A peer that breaks the protocol cannot be followed any further. */
    void reject(Fragment fragment, String what) {
        context.declareFailed(fragment.source(), "its proxy sent " + what);
    }

    private void run() {
        try {
            boolean spin = hub.settings().spin();
            while (!stopping) {
                progress(serveRound() || spin);
            }
        } catch (RuntimeException | Error e) {
            BtlException cause = new BtlException("the proxy's thread for " + context + " has stopped: " + e, e);
            hub.broke(cause);
            refuseWork(cause);
        }
    }

    private void progress(boolean busy) {
        try {
            if (!busy) {
                context.progressOrIdle();
            } else if (context.progress() == 0) {
                Thread.onSpinWait();
            }
            errorsInARow = 0;
        } catch (BtlException e) {
            if (++errorsInARow == HOPELESS) {
                throw e;
            }
            hub.report(e);
        }
    }

    /** Gives each task a turn, and returns whether there is reason to come back at once. */
    private boolean serveRound() {
        admit();
        boolean moved = false;
        int saturated = Urgency.COUNT;
        for (int i = 0; i < active.size(); ) {
            Task task = active.get(i);
            Task.Turn turn = task.serve(this, task.urgency() > saturated ? LEFTOVER : QUANTUM);
            moved |= turn != Task.Turn.BLOCKED;
            if (turn == Task.Turn.BUSY) {
                saturated = Math.min(saturated, task.urgency());
            }
            if (turn == Task.Turn.DONE) {
                active.remove(i);
            } else {
                i++;
            }
        }
        return moved;
    }

    private void admit() {
        for (Task task; (task = mailbox.poll()) != null; ) {
            int at = active.size();
            while (at > 0 && active.get(at - 1).urgency() > task.urgency()) {
                at--;
            }
            active.add(at, task);
        }
    }

    /** Callers must not wait for ever on a thread that can do nothing for them. */
    private void refuseWork(BtlException cause) {
        while (!stopping) {
            admit();
            active.forEach(task -> task.abort(cause));
            active.clear();
            try {
                context.progress(); // What is in flight may still complete.
            } catch (RuntimeException again) {
                // The first fault has been reported, and this is its echo.
            }
            LockSupport.parkNanos(NAP_NANOS);
        }
    }
}
