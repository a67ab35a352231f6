package io.jbtl.spi.onesided;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Fetch;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The state behind a {@link Fetch}, which the engine writes. */
public final class FetchResult {
    private static final int UNUSED = 0;
    private static final int PENDING = 1;
    private static final int DONE = 2;
    private static final int FAILED = 3;

    final @Nullable Completion completion;
    private int state = UNUSED;
    private long value;
    private @Nullable BtlException error;

    public FetchResult(@Nullable Completion completion) {
        this.completion = completion;
    }

    public boolean isDone() {
        return state >= DONE;
    }

    public long value() {
        if (state != DONE) {
            throw state == FAILED
                    ? Objects.requireNonNull(error)
                    : new IllegalStateException("this Fetch has no result yet: make progress until isDone()");
        }
        return value;
    }

    public void checkIdle() {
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

    public void fail(BtlException cause) {
        error = cause;
        state = FAILED;
    }
}
