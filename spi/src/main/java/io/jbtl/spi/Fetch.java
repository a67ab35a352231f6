package io.jbtl.spi;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes the result of a fetching atomic. It serves one operation at a time, and is meant to be reused. Where the word
 * is mapped, it is done when the operation's call returns.
 *
 * <p>Only the thread that is in the context of its operation may use it. It holds no buffer.
 */
public final class Fetch {
    private static final int UNUSED = 0;
    private static final int PENDING = 1;
    private static final int DONE = 2;
    private static final int FAILED = 3;

    final @Nullable Completion completion;
    private int state = UNUSED;
    private long value;
    private @Nullable BtlException error;

    /** Makes one for a caller that asks {@link #isDone} between calls of progress. */
    public Fetch() {
        this.completion = null;
    }

    /** Makes one that also fires {@code completion} for each of its operations, in progress. */
    public Fetch(Completion completion) {
        this.completion = Objects.requireNonNull(completion, "completion");
    }

    /** Returns whether its last operation has ended, well or badly. */
    public boolean isDone() {
        return state >= DONE;
    }

    /**
     * Returns what the word held before the operation. A word of 32 bits is extended with its sign.
     *
     * @throws BtlException if the operation failed
     * @throws IllegalStateException if it is not done
     */
    public long value() {
        if (state != DONE) {
            throw state == FAILED
                    ? Objects.requireNonNull(error)
                    : new IllegalStateException("this Fetch has no result yet: make progress until isDone()");
        }
        return value;
    }

    void checkIdle() {
        if (state == PENDING) {
            throw new IllegalStateException("this Fetch awaits a result: give each open operation its own");
        }
    }

    void begin() {
        state = PENDING;
    }

    void succeed(long found) {
        value = found;
        state = DONE;
    }

    void fail(BtlException cause) {
        error = cause;
        state = FAILED;
    }
}
