package io.jbtl.mpi.message;

import io.jbtl.spi.BtlException;

/** A message arrived, and taking its bytes threw. */
public final class UnstoredException extends BtlException {
    private static final long serialVersionUID = 1;

    UnstoredException(Throwable cause) {
        super("a message arrived, but could not be stored: " + cause, cause);
    }
}
