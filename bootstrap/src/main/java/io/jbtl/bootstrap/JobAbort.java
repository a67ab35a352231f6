package io.jbtl.bootstrap;

/**
 * What aborting a job means under every launcher: the rank says why, tells the launcher, and halts. Shutdown hooks do
 * not run, because one that closed the BTL would wait for peers that are being killed.
 */
public final class JobAbort {
    private JobAbort() {}

    /** A process has eight bits of status, and a failure such as 256 must not turn into success. */
    public static int exitStatus(int status) {
        return status != 0 && (status & 0xff) == 0 ? 1 : status & 0xff;
    }

    /** Flushes the program's output, prints which rank aborted and why, and returns that sentence. */
    public static String announce(int rank, String reason) {
        String sentence = "rank " + rank + " aborted the job: " + reason;
        System.out.flush();
        System.err.println("jbtl: " + sentence);
        return sentence;
    }
}
