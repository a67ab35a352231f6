package io.jbtl.spi;

import io.jbtl.spi.onesided.FetchResult;
import java.util.Objects;

/**
 * Takes the result of a fetching atomic. It serves one operation at a time, and is meant to be reused. Where the word
 * is mapped, it is done when the operation's call returns.
 *
 * <p>Only the thread that is in the context of its operation may use it.
 */
public final class Fetch {
    final FetchResult result;

    /** Makes one for a caller that asks {@link #isDone} between calls of progress. */
    public Fetch() {
        result = new FetchResult(null);
    }

    /** Makes one that also fires {@code completion} for each of its operations, in progress. */
    public Fetch(Completion completion) {
        result = new FetchResult(Objects.requireNonNull(completion, "completion"));
    }

    /** Returns whether its last operation has ended, well or badly. */
    public boolean isDone() {
        return result.isDone();
    }

    /**
     * Returns what the word held before the operation. A word of 32 bits is extended with its sign.
     *
     * @throws BtlException if the operation failed
     * @throws IllegalStateException if it is not done
     */
    public long value() {
        return result.value();
    }
}
