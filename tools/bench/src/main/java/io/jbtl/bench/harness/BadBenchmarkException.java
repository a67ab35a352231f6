package io.jbtl.bench.harness;

/** A benchmark cannot run as it was asked for. The message is for the person at the command line. */
public final class BadBenchmarkException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BadBenchmarkException(String message) {
        super(message);
    }
}
