package io.jbtl.mpi;

import io.jbtl.spi.BtlException;

/** A message was larger than the span that received it, which holds its start. Any thread may use it. */
public final class TruncationException extends BtlException {
    private static final long serialVersionUID = 1;

    /** Makes the exception for a message, and the bytes that there was room for. */
    public TruncationException(Status message, long room) {
        super("a message of " + message + " does not fit in " + room
                + " bytes: receive into a larger span, or probe for the size first");
    }
}
