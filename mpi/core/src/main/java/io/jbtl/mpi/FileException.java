package io.jbtl.mpi;

import io.jbtl.spi.BtlException;
import org.jspecify.annotations.Nullable;

/** A file could not be opened, read or written. Any thread may use it. */
public final class FileException extends BtlException {
    private static final long serialVersionUID = 1;

    /** What went wrong, as MPI's error classes tell it apart. */
    public enum Reason {
        NO_SUCH_FILE,
        EXISTS,
        /** The user may not do that, or the file is not open for reading. */
        ACCESS,
        /** The file is not open for writing. */
        READ_ONLY,
        NO_SPACE,
        /** A datatype does not suit a view, or a span is no whole number of the view's etype. */
        TYPE,
        OTHER
    }

    private final Reason reason;

    /** Makes one. */
    public FileException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns what went wrong. */
    public Reason reason() {
        return reason;
    }
}
