package io.jbtl.bootstrap.directory;

import io.jbtl.bootstrap.JobAbort;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.nio.file.Files;
import java.time.Duration;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A rank that meets the others through a {@link JobDirectory}. */
final class DirectoryBootstrap implements Bootstrap {
    private static final long SHORTEST_PAUSE_NANOS = 50_000;
    private static final long LONGEST_PAUSE_NANOS = 10_000_000;

    private final JobDirectory directory;
    private final String jobId;
    private final int rank;
    private final int[] nodes;
    private final boolean oneMachine;
    private volatile boolean closed;

    DirectoryBootstrap(JobDirectory directory, int rank, int[] nodes, boolean oneMachine) {
        this.directory = directory;
        this.jobId = directory.id();
        this.rank = rank;
        this.nodes = nodes;
        this.oneMachine = oneMachine;
    }

    @Override
    public String jobId() {
        return jobId;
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
    public int node(int peer) {
        return nodes[Objects.checkIndex(peer, nodes.length)];
    }

    @Override
    public boolean oneMachine() {
        return oneMachine;
    }

    @Override
    public synchronized Modex exchange(byte[] mine, Duration timeout) {
        checkOpen();
        long round = directory.nextRound(rank);
        directory.publish(rank, round, ModexFile.encode(size(), mine));
        byte[][] all = collect(round, timeout);
        // Every rank has entered this round, so none still reads an earlier one.
        directory.withdrawBefore(rank, round);
        return peer -> all[Objects.checkIndex(peer, all.length)].clone();
    }

    private byte[][] collect(long round, Duration timeout) {
        byte[][] all = new byte[size()][];
        var missing = new BitSet();
        missing.set(0, size());
        long start = System.nanoTime();
        while (true) {
            for (int peer = missing.nextSetBit(0); peer >= 0; peer = missing.nextSetBit(peer + 1)) {
                // In this order, because a rank may publish and exit between the two looks.
                Optional<String> exited = directory.exited(peer);
                Optional<byte[]> file = directory.published(peer, round, ModexFile.MAX_FILE + 1);
                if (file.isPresent()) {
                    all[peer] = ModexFile.decode(peer, size(), file.get());
                    missing.clear(peer);
                } else if (exited.isPresent()) {
                    throw new BtlException("rank " + peer + " " + exited.get() + " before it published its addresses."
                            + " Every rank must open jbtl, and as often as the others do.");
                }
            }
            if (missing.isEmpty()) {
                return all;
            }
            long waited = System.nanoTime() - start;
            if (waited >= TimeUnit.NANOSECONDS.convert(timeout)) {
                throw new BtlException(name(missing) + " published no addresses in " + directory.path() + " within "
                        + timeout.toMillis() + " ms. Every rank must open jbtl, and as often as the others do.");
            }
            checkWorthWaiting(missing);
            LockSupport.parkNanos(Math.clamp(waited / 16, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS));
        }
    }

    private void checkWorthWaiting(BitSet missing) {
        checkOpen();
        directory.aborted().ifPresent(sentence -> {
            throw new BtlException(sentence);
        });
        if (!Files.isDirectory(directory.path())) {
            throw new BtlException("the job directory " + directory.path() + " was removed while the job ran.");
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new BtlException("interrupted while waiting for the addresses of " + name(missing) + ".");
        }
    }

    private static String name(BitSet ranks) {
        int others = ranks.cardinality() - 1;
        return "rank " + ranks.nextSetBit(0) + (others == 0 ? "" : " and " + others + " more");
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the bootstrap is closed");
        }
    }

    @Override
    public void abort(int status, String reason) {
        JobAbort.job(rank, status, reason, (sentence, _) -> {
            directory.recordCause(rank, reason);
            directory.markAborted(sentence);
        });
    }

    /** This rank's last file stays, because a slower rank may not have read it yet. */
    @Override
    public void close() {
        closed = true;
    }
}
