package io.jbtl.uct;

import org.jspecify.annotations.Nullable;

/** UCX could not be loaded, or refused a call outside the data path. */
public final class UctException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private boolean shortage;

    /** Says that {@code step} failed, and gives UCX's words for the status. */
    public UctException(String step, int status) {
        this(step + " failed: " + Ucs.describe(status) + " (UCX_LOG_LEVEL=diag shows UCX's own account)", status, null);
    }

    UctException(String message, int status, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** Describes a call that failed, and what this process lacks if that is the likely cause. */
    static UctException ofCall(String step, int status) {
        String lack = ResourceShortage.explain(step, status);
        UctException failure = lack == null
                ? new UctException(step, status)
                : new UctException(step + " failed, because " + lack, status, null);
        failure.shortage = lack != null;
        return failure;
    }

    /** Whether this process lacked descriptors or shared memory, so that the step may succeed later. */
    public boolean isShortage() {
        return shortage;
    }

    /** One of the {@link Ucs} errors. */
    public int status() {
        return status;
    }
}
