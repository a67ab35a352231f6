package io.jbtl.mpi.request;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.diagnosis.DiagnosisOptions;
import io.jbtl.mpi.internal.ListItem;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.BtlException;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What every request shares: it ends once, and tells its listener. Only the holder of the progress lock changes it. */
public abstract non-sealed class AbstractRequest extends ListItem implements Request, BooleanSupplier {
    private static final byte PENDING = 0;
    private static final byte DONE = 1;
    private static final byte CANCELLED = 2;
    /** How many faults of progress in a row a wait sits out before it concludes that no progress is possible. */
    private static final int MAX_FAULTS = 100;

    public final ProgressEngine engine;

    /** Whether the user has waited for it, or tested it. */
    public boolean awaited;

    /** Whether it came from the {@link RequestPool}, and has not gone back. */
    public boolean lent;

    /** Written after a release fence and read before an acquire fence, since any thread may ask for it. */
    private byte state;

    private @Nullable BtlException error;
    private @Nullable Runnable listener;

    protected AbstractRequest(ProgressEngine engine) {
        this.engine = engine;
    }

    /** Makes an operation that is done ready for another use. */
    protected final void restart() {
        state = PENDING;
        error = null;
        awaited = false;
    }

    /** Notes the error with which it will end. */
    public final void setError(BtlException cause) {
        error = cause;
    }

    /** Ends the operation. With null it succeeds, unless an error has been set. */
    public final void finish(@Nullable BtlException cause) {
        if (cause != null) {
            error = cause;
        }
        end(DONE);
    }

    public final void finishCancelled() {
        end(CANCELLED);
    }

    private void end(byte how) {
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
    public void withdraw() {}

    /**
     * Waits, and throws the operation's error if it has one. The caller holds the progress lock. When this returns or
     * throws, the operation uses its buffer no more.
     */
    public final void join() {
        if (state == PENDING) {
            awaited = true;
            try {
                engine.lock.await(this);
            } catch (RuntimeException | Error fault) {
                endDespite(fault);
                if (state != DONE || error != null) {
                    throw fault;
                }
                engine.deferThrow(fault); // The operation succeeded, and its caller must learn that.
            }
        }
        throwIfFailed();
    }

    /** Withdraws the operation or waits for its end, after progress threw something that is not about it. */
    private void endDespite(Throwable fault) {
        for (int faults = 0; state == PENDING && faults < MAX_FAULTS; faults++) {
            try {
                withdraw();
                engine.lock.await(this);
            } catch (RuntimeException | Error another) {
                if (!another.equals(fault)) {
                    fault.addSuppressed(another);
                }
            }
        }
        if (state == PENDING) {
            engine.channels.endAll(
                    new BtlException("this Mpi has stopped, because progress keeps failing: " + fault, fault));
        }
    }

    private void throwIfFailed() {
        if (error != null) {
            throw error;
        }
    }

    @Override
    public final void await() {
        if (isDone() && !DiagnosisOptions.CHECK) {
            throwIfFailed();
            return;
        }
        engine.lock.enter();
        try {
            join();
        } finally {
            if (DiagnosisOptions.CHECK) {
                engine.observer.released(this);
            }

            engine.lock.exit();
        }
    }

    @Override
    public final boolean test() {
        if (!isDone() || DiagnosisOptions.CHECK) {
            engine.lock.enter();
            try {
                if (!isDone()) {
                    awaited = true;
                    engine.progress(false);
                }
                if (DiagnosisOptions.CHECK && isDone()) {
                    engine.observer.released(this);
                }
            } finally {
                engine.lock.exit();
            }
            if (!isDone()) {
                return false;
            }
        }
        throwIfFailed();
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
        return isDone();
    }

    @Override
    public final void cancel() {
        engine.lock.enter();
        try {
            if (!isDone()) {
                withdraw();
            }
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public final boolean isCancelled() {
        return isDone() && state == CANCELLED;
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
        MutableStatus.fill(into, Team.ANY_SOURCE, Team.ANY_TAG, 0, 0);
        describe(into);
    }

    /** Fills {@code status} if the operation has a message to describe. */
    public void describe(Status status) {}

    @Override
    public final void free() {
        if (lent || DiagnosisOptions.CHECK) {
            engine.lock.enter();
            try {
                engine.requests.recycle(this);
            } finally {
                engine.lock.exit();
            }
        }
    }

    @Override
    public final void whenDone(Runnable action) {
        Objects.requireNonNull(action, "action");
        engine.lock.enter();
        try {
            if (!isDone()) {
                listen(() -> engine.defer(action));
                return;
            }
        } finally {
            engine.lock.exit();
        }
        action.run();
    }
}
