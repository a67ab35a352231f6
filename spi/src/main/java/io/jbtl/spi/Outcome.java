package io.jbtl.spi;

/** Whether an operation was accepted. Any thread may use it. */
public enum Outcome {
    /** The operation will take effect, unless the peer fails or closes. */
    ACCEPTED,

    /** Back-pressure: nothing was accepted, and no completion will fire. Make progress, then try again. */
    RETRY;

    /** Returns whether this is {@link #RETRY}. */
    public boolean shouldRetry() {
        return this == RETRY;
    }
}
