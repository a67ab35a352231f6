package io.jbtl.tck;

import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;

/** The bootstrap of one rank of a {@link LocalJob}. */
final class LocalBootstrap implements Bootstrap {
    private final Rendezvous rendezvous;
    private final int rank;
    private final int[] nodes;

    LocalBootstrap(Rendezvous rendezvous, int rank, int[] nodes) {
        this.rendezvous = rendezvous;
        this.rank = rank;
        this.nodes = nodes;
    }

    @Override
    public String jobId() {
        return rendezvous.jobId;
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
        return rendezvous.exchange(rank, mine, timeout);
    }

    /** The JVM is the test's, so this fails the calling rank, which fails the run. */
    @Override
    public void abort(int status, String reason) {
        throw new AssertionError("rank " + rank + " aborted the job with status " + status + ": " + reason);
    }

    @Override
    public void close() {
        rendezvous.leave(rank);
    }
}
