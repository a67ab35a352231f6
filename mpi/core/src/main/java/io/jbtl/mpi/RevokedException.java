package io.jbtl.mpi;

import io.jbtl.spi.BtlException;

/** An operation needed a team that one of its members has revoked. Any thread may use it. */
public final class RevokedException extends BtlException {
    private static final long serialVersionUID = 1;

    /** Makes the exception. */
    public RevokedException() {
        super("a member has revoked this team: shrink it, and go on with the new team");
    }
}
