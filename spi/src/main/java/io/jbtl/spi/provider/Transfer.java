package io.jbtl.spi.provider;

import io.jbtl.spi.BtlException;
import org.jspecify.annotations.Nullable;

/**
 * The end of one native operation that a provider accepted. The layer implements it.
 *
 * <p>The thread that is in the context calls it once: inside the call that accepted the operation, or in the worker's
 * progress or close, and promptly once the link has ended. The operation's local memory is the provider's until then.
 */
public interface Transfer {
    /**
     * Ends the operation.
     *
     * @param value what a fetching atomic found
     * @param error null on success. An error makes the peer count as failed
     */
    void end(long value, @Nullable BtlException error);
}
