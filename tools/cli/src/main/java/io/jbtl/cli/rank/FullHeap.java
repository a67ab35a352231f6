package io.jbtl.cli.rank;

import io.jbtl.cli.CommandFailure;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * Ends a JVM whose heap is so full that the usual report of a failure has failed too. Even the first use of a class takes heap, so the
 * constructor uses every class that is needed then. Any thread may call it.
 */
public final class FullHeap {
    private final FileOutputStream standardError = new FileOutputStream(FileDescriptor.err);
    private final Runtime runtime = Runtime.getRuntime();
    private final byte[] message;

    public FullHeap(String advice) {
        message = ("jbtl: " + OutOfMemoryError.class.getName() + ". " + advice + "\n")
                .getBytes(StandardCharsets.US_ASCII);
        // This removes nothing. It initializes the JDK's class that halts.
        runtime.removeShutdownHook(Thread.currentThread());
    }

    /** Exits as usual, or halts if there is no room even for that. */
    public void exitOrHalt(int status) {
        try {
            runtime.exit(status);
        } catch (OutOfMemoryError e) {
            halt();
        }
    }

    /** Prints the advice and halts, with no allocation. */
    public synchronized void halt() {
        try {
            standardError.write(message);
        } catch (IOException closed) {
            // The status still tells.
        } finally {
            runtime.halt(CommandFailure.FAILED);
        }
    }
}
