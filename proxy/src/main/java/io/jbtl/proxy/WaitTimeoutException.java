package io.jbtl.proxy;

import io.jbtl.spi.BtlException;

/**
 * A call of a {@link ProxyEndpoint} ran out of time. It had no effect, and its buffer is the caller's.
 *
 * <p>Any thread may use it.
 */
public final class WaitTimeoutException extends BtlException {
    private static final long serialVersionUID = 1;

    WaitTimeoutException(String message) {
        super("timed out: " + message);
    }
}
