package io.jbtl.tck;

import io.jbtl.spi.Btl;
import io.jbtl.tck.job.RankThreads;
import java.util.List;

/**
 * The open ranks of a {@link LocalJob}. Any thread may get a rank; one at a time may run or close.
 */
public final class Ranks implements AutoCloseable {
    private final List<Btl> ranks;
    private final RankThreads threads;

    Ranks(List<Btl> ranks, RankThreads threads) {
        this.ranks = ranks;
        this.threads = threads;
    }

    /** Returns the number of ranks. */
    public int size() {
        return ranks.size();
    }

    /** Returns the layer of a rank. */
    public Btl get(int rank) {
        return ranks.get(rank);
    }

    /**
     * Runs {@code program} on every rank at once, and returns when all have ended. The ranks stay open.
     *
     * @throws AssertionError if a program throws, with the first exception as the cause and the others suppressed, or
     *     if the timeout passes, with the stack of each rank that still runs. The job cannot be used after that
     */
    public void run(LocalJob.Program program) {
        threads.run(rank -> program.run(ranks.get(rank)));
    }

    /** Closes all ranks at once, since one may wait for another to take its last messages. */
    @Override
    public void close() {
        threads.run(rank -> ranks.get(rank).close());
    }
}
