package io.jbtl.spi;

import org.jspecify.annotations.Nullable;

/**
 * A fault of the transport, the machine or a peer. Misuse of the API throws the JDK's usual exceptions instead.
 *
 * <p>Any thread may use it.
 */
public class BtlException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes an exception whose message names the cause and, where there is one, the fix. */
    public BtlException(String message) {
        super(message);
    }

    /** Makes an exception that another one caused. */
    public BtlException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
