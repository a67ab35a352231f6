package io.jbtl.mpi.request;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.internal.ListItem;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.BtlException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What every request shares: it ends once, and tells whoever listens. Only a thread inside the gate changes it. */
public abstract non-sealed class AbstractRequest extends ListItem implements Request, BooleanSupplier {
    private static final byte PENDING = 0;
    private static final byte DONE = 1;
    private static final byte CANCELLED = 2;
    private static final VarHandle STATE;

    static {
        try {
            STATE = MethodHandles.lookup().findVarHandle(AbstractRequest.class, "state", byte.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("an operation's state is missing", e);
        }
    }

    public final ProgressEngine engine;

    /** Whether the user has waited for it, or tested it. */
    public boolean awaited;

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
        STATE.setRelease(this, how);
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

    /** Withdraws a pending operation if that is possible. */
    public void withdraw() {}

    /** Waits, for a caller that is inside the gate. */
    public final void join() {
        if (state == PENDING) {
            awaited = true;
            engine.lock.await(this);
        }
        throwIfFailed();
    }

    private void throwIfFailed() {
        if (error != null) {
            throw error;
        }
    }

    @Override
    public final void await() {
        if (isDone()) {
            throwIfFailed();
            return;
        }
        engine.lock.enter();
        try {
            join();
        } finally {
            engine.lock.exit();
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
        throwIfFailed();
        return true;
    }

    @Override
    public final boolean isDone() {
        return (byte) STATE.getAcquire(this) != PENDING;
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
        return (byte) STATE.getAcquire(this) == CANCELLED;
    }

    @Override
    public final Status status() {
        if (!isDone()) {
            throw new IllegalStateException("this request is not done: await it first");
        }
        Status status = Status.create();
        describe(status);
        return status;
    }

    public void describe(Status status) {}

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
