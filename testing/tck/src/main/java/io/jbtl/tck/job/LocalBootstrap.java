package io.jbtl.tck.job;

import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;

/** The bootstrap of one rank of a {@link LocalJob}. */
public final class LocalBootstrap implements Bootstrap {
    private final LocalModex modex;
    private final int rank;
    private final int[] nodes;

    public LocalBootstrap(LocalModex modex, int rank, int[] nodes) {
        this.modex = modex;
        this.rank = rank;
        this.nodes = nodes;
    }

    @Override
    public String jobId() {
        return modex.jobId;
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return nodes.length;
    }

    @Override
    public int node(int rank) {
        return nodes[rank];
    }

    @Override
    public boolean oneMachine() {
        return true;
    }

    @Override
    public Modex exchange(byte[] mine, Duration timeout) {
        return modex.exchange(rank, mine, timeout);
    }

    /** The JVM is the test's, so this fails the calling rank, which fails the run. */
    @Override
    public void abort(int status, String reason) {
        throw new AssertionError("rank " + rank + " aborted the job with status " + status + ": " + reason);
    }

    @Override
    public void close() {
        modex.leave(rank);
    }
}
