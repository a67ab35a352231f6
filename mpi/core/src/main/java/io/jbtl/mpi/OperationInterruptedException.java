package io.jbtl.mpi;

import io.jbtl.spi.BtlException;

/** An interrupt has ended a wait, and what was waited for has had no effect. The thread is still marked as interrupted. Any thread may use it. */
public final class OperationInterruptedException extends BtlException {
    private static final long serialVersionUID = 1;

    /** Makes the exception. */
    public OperationInterruptedException() {
        super("the thread was interrupted while it waited for a message to match");
    }
}
