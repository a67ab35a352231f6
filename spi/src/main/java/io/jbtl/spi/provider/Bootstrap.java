package io.jbtl.spi.provider;

import io.jbtl.spi.modex.AllGatherBootstrap;
import io.jbtl.spi.modex.CallingRank;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * Tells a process its place in the job, and exchanges addresses before any transport is up.
 *
 * <p>One thread at a time calls {@link #exchange} and {@link #close}; any thread may call the rest. Arrays belong to
 * whoever receives them.
 */
public interface Bootstrap extends AutoCloseable {
    /**
     * Returns a bootstrap for ranks that another engine has started, such as the tasks of one of Spark's barrier stages. It is collective: the
     * ranks find out who shares a machine. Its {@link #abort} halts this JVM, and leaves the others to that engine.
     *
     * @param allGather gives this rank's bytes to all, and returns those of every rank in their order. Only the thread that calls this method or
     *     opens a layer calls it, and it has its own timeout, if any
     */
    static Bootstrap of(int rank, int size, Function<byte[], List<byte[]>> allGather) {
        return new AllGatherBootstrap(rank, size, allGather);
    }

    /**
     * Runs code on the calling thread as this bootstrap's rank: a {@code Btl.open}, {@code Mpi.open} or {@code MPI.Init} on that thread joins this
     * job, and not the launcher's.
     */
    default <T, X extends Throwable> T callAsRank(ScopedValue.CallableOp<T, X> code) throws X {
        return ScopedValue.where(CallingRank.CHOSEN, () -> this).call(code);
    }

    /** Returns a name that all ranks of this job share. */
    String jobId();

    /** Returns the caller's rank, from 0. */
    int rank();

    /** Returns the number of ranks. */
    int size();

    /** Returns a number that is equal for ranks that share a machine. */
    int node(int rank);

    /** Returns a number that is equal for ranks that are threads of one JVM. By default each rank has its own. */
    default int jvm(int rank) {
        return rank;
    }

    /** Returns whether all ranks share this machine and its network namespace, so that loopback reaches them all. */
    boolean oneMachine();

    /**
     * Publishes {@code mine} and returns once every rank has published. All ranks call it equally often.
     *
     * @throws io.jbtl.spi.BtlException naming a rank that ended, or had not published within {@code timeout}
     */
    Modex exchange(byte[] mine, Duration timeout);

    /**
     * Returns whether the launcher ends an {@link #exchange} that waits for a rank which has exited. Opening then waits for a slow
     * rank however long it takes, unless the user has set {@code btl_base_open_timeout}.
     */
    default boolean reportsExits() {
        return false;
    }

    /** Ends the whole job with an exit status. */
    void abort(int status, String reason);

    @Override
    void close();
}
