package io.jbtl.bootstrap;

import java.time.Duration;
import java.util.function.IntFunction;

/** A process's connection to whoever holds its job together. Any thread may call it, and one at a time {@link #exchange}. */
public interface LauncherConnection {
    /** The most bytes that a process may publish in one exchange. */
    int MAX_BYTES = 1 << 20;

    String jobId();

    int rank();

    /** Returns, for each rank, a number that is equal for those that share a machine. */
    int[] nodes();

    /** Returns whether an exchange fails by itself when a rank has exited. */
    boolean reportsExits();

    /** Waits until every rank has published, and returns a way to fetch a rank's bytes. Rounds count from 0. */
    IntFunction<byte[]> exchange(long round, byte[] mine, Duration timeout);

    /** Asks for the end of all ranks, with a status from 0 to 255. It returns within seconds. */
    void abort(int status, String sentence);

    /** Sees to it that the job fails, since this process is ending and has never published. Most launchers do so by themselves. */
    default void desert() {}

    /** Leaves the job in order. */
    void finish();
}
