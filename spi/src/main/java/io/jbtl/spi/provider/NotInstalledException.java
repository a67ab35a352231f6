package io.jbtl.spi.provider;

import io.jbtl.spi.BtlException;
import org.jspecify.annotations.Nullable;

/**
 * Says that a component lacks the library that it is built on. Unlike any other fault of {@link Component#discover}, that lets
 * a {@linkplain Component#isFallback fallback} take its place. Any thread may use it.
 */
public final class NotInstalledException extends BtlException {
    private static final long serialVersionUID = 1;

    /** Makes an exception whose message names what is missing, and how to install it. */
    public NotInstalledException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
