package io.jbtl.bootstrap;

import java.util.function.ObjIntConsumer;

/** What aborting a job means under every launcher. */
public final class JobAbort {
    private JobAbort() {}

    /**
     * Says why, hands that sentence and the exit status to {@code launcher}, and ends this process. Shutdown hooks do
     * not run: one that closed the BTL would wait for peers that are being killed.
     */
    public static void job(int rank, int status, String reason, ObjIntConsumer<String> launcher) {
        // A process has eight bits of status, and an aborted job must not look like one that worked.
        int failure = (status & 0xff) == 0 ? 1 : status & 0xff;
        String sentence = "rank " + rank + " aborted the job: " + reason;
        try {
            System.out.flush();
            System.err.println("jbtl: " + sentence);
            launcher.accept(sentence, failure);
        } finally {
            Runtime.getRuntime().halt(failure);
        }
    }
}
