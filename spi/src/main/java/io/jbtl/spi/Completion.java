package io.jbtl.spi;

import org.jspecify.annotations.Nullable;

/**
 * Told that an accepted operation has ended, and that its buffer is the caller's again. One object may serve many
 * operations, and fires once for each.
 *
 * <p>It runs on the thread that is in the context's progress, or that closes the layer. It may start operations, but
 * may not make progress, block or close.
 */
@FunctionalInterface
public interface Completion {
    /** Called once for each operation, with null on success. */
    void onComplete(@Nullable BtlException error);
}
