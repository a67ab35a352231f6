package io.jbtl.cli;

/**
 * The command line cannot be carried out as typed. The message is printed with no stack trace, and jbtl exits with 2.
 */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UsageException(String message) {
        super(message);
    }
}
