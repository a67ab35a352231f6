package io.jbtl.mpi;

import io.jbtl.spi.BtlException;

/** A message was larger than the span that received it, which holds its start. Any thread may use it. */
public final class TruncationException extends BtlException {
    private static final long serialVersionUID = 1;

    /** Makes the exception. */
    public TruncationException(String message) {
        super(message);
    }
}
