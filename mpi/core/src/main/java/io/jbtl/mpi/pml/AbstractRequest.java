package io.jbtl.mpi.pml;

import io.jbtl.mpi.OperationInterruptedException;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.internal.DiagnosisOptions;
import io.jbtl.spi.BtlException;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What every request shares: it ends once for each start, and tells its listener. Only the holder of the progress lock changes it. */
public abstract non-sealed class AbstractRequest extends ListItem implements Request, Wait {
    private static final byte DONE = 0;
    private static final byte PENDING = 1;
    private static final byte CANCELLED = 2;

    public final ProgressEngine engine;

    /** Whether the user has waited for it, or tested it. */
    public boolean awaited;

    /** Whether it came from the {@link RequestPool}, and has not gone back. */
    public boolean pooled;

    /** Written after a release fence and read before an acquire fence, since any thread may ask for it. */
    private byte state;

    private @Nullable BtlException error;
    private @Nullable Runnable listener;

    /** Makes one that is done. */
    protected AbstractRequest(ProgressEngine engine) {
        this.engine = engine;
    }

    /** Makes a request that is done pending. */
    protected final void begin() {
        state = PENDING;
        error = null;
        awaited = false;
        engine.pendingWork++;
    }

    /** Notes the error with which it will end. */
    final void setError(BtlException cause) {
        error = cause;
    }

    /** Ends the operation. With null it succeeds, unless an error has been set. */
    protected final void finish(@Nullable BtlException cause) {
        if (cause != null) {
            error = cause;
        }
        end(DONE);
    }

    final void finishCancelled() {
        end(CANCELLED);
    }

    private void end(byte how) {
        if (state == PENDING) {
            engine.pendingWork--;
        }
        Runnable told = listener;
        VarHandle.releaseFence();
        state = how;
        if (told != null) {
            listener = null;
            told.run();
        }
    }

    /** Runs {@code action} at the moment that this ends, which may be in a handler. */
    public final void listen(Runnable action) {
        Runnable earlier = listener;
        listener = earlier == null
                ? action
                : () -> {
                    earlier.run();
                    action.run();
                };
    }

    public final @Nullable BtlException error() {
        return error;
    }

    /** Returns whether a wait for this request is a wait for {@code operation}. */
    public boolean standsFor(AbstractRequest operation) {
        return equals(operation);
    }

    /** Withdraws a pending operation if that is possible. */
    void withdraw() {}

    /** Returns whether the program itself started it. The core's own messages are parts of calls that an interrupt must not break up. */
    boolean isInterruptible() {
        return false;
    }

    @Override
    public final void interrupt() {
        if (state == PENDING && isInterruptible()) {
            listen(() -> error = isCancelled() ? new OperationInterruptedException() : error);
            withdraw();
        }
    }

    @Override
    public boolean isHopeless() {
        return false;
    }

    @Override
    public void giveUp() {}

    /**
     * Waits, and throws the operation's error if it has one. The caller holds the progress lock. When this returns or
     * throws, the operation uses its buffer no more.
     */
    public final void join() {
        if (state == PENDING) {
            awaited = true;
            try {
                engine.await(this);
            } catch (RuntimeException | Error fault) {
                endDespite(fault);
            }
        }
        if (error != null) {
            throw error;
        }
    }

    /** Withdraws the operation or waits for its end, after progress threw something that is not about it. */
    private void endDespite(Throwable fault) {
        if (state == PENDING) {
            withdraw();
        }
        engine.awaitDespite(fault, this);
        if (state != DONE || error != null) {
            throw ProgressEngine.unchecked(fault);
        }
        engine.deferThrow(fault); // The operation succeeded, and its caller must learn that.
    }

    @Override
    public final void await() {
        if (state == PENDING || DiagnosisOptions.CHECK) {
            engine.lock.enter();
            try {
                awaitInside();
            } finally {
                engine.lock.exit();
            }
        } else if (isDone() && error != null) {
            throw error;
        }
    }

    @Override
    public final boolean await(Duration timeout) {
        var goal = new TimedWait(this, System.nanoTime(), TimeUnit.NANOSECONDS.convert(timeout));
        engine.lock.enter();
        try {
            if (state == PENDING) {
                awaited = true;
                engine.progress(false);
                engine.await(goal);
            }
            if (state == PENDING) {
                return false;
            }
            awaitInside();
            return true;
        } finally {
            engine.lock.exit();
        }
    }

    private record TimedWait(AbstractRequest request, long start, long nanos) implements Wait {
        @Override
        public boolean getAsBoolean() {
            return request.getAsBoolean() || System.nanoTime() - start >= nanos;
        }

        @Override
        public boolean isHopeless() {
            return request.isHopeless();
        }

        @Override
        public void giveUp() {
            request.giveUp();
        }

        @Override
        public void interrupt() {
            request.interrupt();
        }
    }

    @Override
    public final CompletableFuture<Status> future() {
        return RequestFuture.of(this);
    }

    /** Does {@link #await} for a caller that holds the progress lock. */
    final void awaitInside() {
        try {
            join();
        } finally {
            if (DiagnosisOptions.CHECK) {
                engine.observer.released(this);
            }
        }
    }

    @Override
    public final boolean test() {
        if (!isDone()) {
            engine.lock.enter();
            try {
                if (!isDone()) {
                    awaited = true;
                    engine.progress(false);
                }
            } finally {
                engine.lock.exit();
            }
            if (!isDone()) {
                return false;
            }
        }
        await();
        return true;
    }

    @Override
    public final boolean isDone() {
        byte seen = state;
        VarHandle.acquireFence();
        return seen != PENDING;
    }

    @Override
    public final boolean getAsBoolean() {
        return state != PENDING;
    }

    @Override
    public final void cancel() {
        engine.lock.enter();
        try {
            if (state == PENDING) {
                withdraw();
            }
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public final boolean isCancelled() {
        return state == CANCELLED;
    }

    @Override
    public final Status status() {
        Status status = Status.create();
        status(status);
        return status;
    }

    @Override
    public final void status(Status into) {
        if (!isDone()) {
            throw new IllegalStateException("this request is not done: await it first");
        }
        describe(into);
    }

    /** Describes the message that the operation has received, or none. */
    void describe(Status status) {
        MutableStatus.fill(status, Team.ANY_SOURCE, Team.ANY_TAG, 0, 0, 0);
    }

    @Override
    public final void free() {
        if (pooled || DiagnosisOptions.CHECK) {
            engine.lock.enter();
            try {
                engine.requests.recycle(this);
            } finally {
                engine.lock.exit();
            }
        }
    }

    @Override
    public void releaseSpan() {}

    @Override
    public final void whenDone(Runnable action) {
        Objects.requireNonNull(action, "action");
        engine.lock.enter();
        try {
            if (state == PENDING) {
                listen(() -> engine.defer(action));
                return;
            }
        } finally {
            engine.lock.exit();
        }
        action.run();
    }
}
