package io.jbtl.proxy.command;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * One operation in a ring. Its caller and the proxy thread race for it: either the caller withdraws it and it has no
 * effect, or the thread starts it and it runs to its end.
 */
public abstract class ProxyCommand {
    /** How far a command got in one attempt. */
    enum Posted {
        NOTHING,
        PART,
        /** The transport has it all, and that ends the command. */
        ENDED,
        /** The transport has it all, and a completion will end it. */
        IN_FLIGHT
    }

    private static final int QUEUED = 0;
    private static final int TRYING = 1;
    private static final int STARTED = 2;
    private static final int WITHDRAWN = 3;
    private static final int ENDED = 4;
    private static final VarHandle STATE;

    static {
        try {
            STATE = MethodHandles.lookup().findVarHandle(ProxyCommand.class, "state", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the command's state is missing", e);
        }
    }

    /** The value that an atomic fetched. It is set before the command ends. */
    public long result;

    private volatile int state;
    private @Nullable RuntimeException error;
    private @Nullable Runnable listener;

    /** Posts what the transport takes. It may throw what the endpoint throws. */
    abstract Posted post(CommandSender sender);

    /** Returns whether giving up on this command is harmless even after it has started. */
    boolean isAbandonable() {
        return false;
    }

    /** Keeps what it refers to from being released, until {@link #release}. */
    void hold() {}

    /** May be called more than once, and whether or not {@link #hold} returned. */
    public void release() {}

    /** Sets what is run, on the proxy thread, at the end. Call it before the command is queued. */
    public final void onEnd(Runnable listener) {
        this.listener = listener;
    }

    /** For the proxy thread: returns false if the command is withdrawn, and otherwise holds off a withdrawal. */
    final boolean beginAttempt() {
        return STATE.compareAndSet(this, QUEUED, TRYING) || state == STARTED;
    }

    /** For the proxy thread: ends an attempt that did not end the command. */
    final void endAttempt(boolean started) {
        if (state == TRYING) {
            state = started ? STARTED : QUEUED;
        }
    }

    /** For the proxy thread. Returns whether anybody waits for it. */
    final boolean end(@Nullable RuntimeException error) {
        this.error = error;
        release();
        if (listener == null) {
            return false;
        }
        state = ENDED;
        listener.run();
        return true;
    }

    /** Returns whether the caller may stop waiting: the command will never touch its buffer. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public final boolean withdraw() {
        while (true) {
            int seen = (int) STATE.compareAndExchange(this, QUEUED, WITHDRAWN);
            if (seen == QUEUED) {
                release();
            }
            if (seen != TRYING) {
                return seen == QUEUED || seen == WITHDRAWN || (seen == STARTED && isAbandonable());
            }
            Thread.yield(); // An attempt never blocks.
        }
    }

    final boolean isWithdrawn() {
        return state == WITHDRAWN;
    }

    public final boolean hasEnded() {
        return state == ENDED;
    }

    public final @Nullable RuntimeException error() {
        return error;
    }
}
