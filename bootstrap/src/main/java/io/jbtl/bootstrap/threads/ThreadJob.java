package io.jbtl.bootstrap.threads;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One process's part of a job whose ranks are threads. In an exchange its ranks meet here, and the last to come takes all their entries
 * to the other processes. Any thread may call it.
 */
public final class ThreadJob {
    private static final FrameFormat FORMAT =
            new FrameFormat("jt", 1, "the addresses of a JVM's ranks", "Give every process the same --ranks-per-jvm.");

    /** Ends the job in the name of one of these ranks, and does not return. */
    public interface Aborter {
        void abort(int rank, int status, String reason);
    }

    /** One exchange. */
    private static final class Round {
        final byte[][] entries;
        int arrived;

        @Nullable
        Modex result;

        @Nullable
        RuntimeException failure;

        Round(int ranks) {
            entries = new byte[ranks][];
        }
    }

    public final RankLayout layout;

    /** This process's number. */
    public final int process;

    private final @Nullable Bootstrap launched;
    private final Aborter aborter;
    private final String id;
    private final int first;
    private final boolean[] ended;

    private Round round;

    /** {@code launched} is the process's own bootstrap, or null if no launcher started it. */
    public ThreadJob(@Nullable Bootstrap launched, RankLayout layout, Aborter aborter) {
        if (layout.processes() != (launched == null ? 1 : launched.size())) {
            throw new BtlException(layout.ranks() + " ranks with " + layout.perProcess() + " in each JVM need "
                    + layout.processes() + " processes, and the launcher has started another number");
        }
        this.launched = launched;
        this.layout = layout;
        this.aborter = aborter;
        process = launched == null ? 0 : launched.rank();
        id = layout.processes() == 1 || launched == null ? "jvm-" + System.nanoTime() : launched.jobId();
        first = layout.firstOf(process);
        ended = new boolean[layout.countOf(process)];
        round = new Round(ended.length);
    }

    /** Returns the bootstrap of one of this process's ranks. It serves every open, and needs no closing. */
    public Bootstrap bootstrapOf(int rank) {
        return new ThreadBootstrap(rank);
    }

    /** Fails every exchange that waits for a rank of this process. */
    public synchronized void markEnded(int rank) {
        ended[rank - first] = true;
        notifyAll();
    }

    private Modex exchange(int rank, byte[] mine, Duration timeout) {
        Round joined;
        synchronized (this) {
            joined = round;
            joined.entries[rank - first] = mine.clone();
            if (++joined.arrived < ended.length) {
                return await(joined, timeout);
            }
            round = new Round(ended.length);
        }
        try {
            return conclude(joined, withOtherProcesses(joined, timeout), null);
        } catch (RuntimeException e) {
            return conclude(joined, null, e);
        }
    }

    private synchronized Modex conclude(Round joined, @Nullable Modex result, @Nullable RuntimeException failure) {
        joined.result = result;
        joined.failure = failure;
        notifyAll();
        return await(joined, Duration.ZERO);
    }

    private synchronized Modex await(Round joined, Duration timeout) {
        long start = System.nanoTime();
        while (joined.result == null) {
            if (joined.failure != null) {
                throw new BtlException(
                        "the job's JVMs could not meet. Its launcher counts them as ranks: "
                                + joined.failure.getMessage(),
                        joined.failure);
            }
            long left = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - start);
            for (int i = 0; i < ended.length; i++) {
                if (joined.entries[i] == null && (ended[i] || left <= 0)) {
                    throw new BtlException("rank " + (first + i)
                            + (ended[i]
                                    ? " exited with status 0 before it published its addresses."
                                    : " published no addresses within " + timeout.toMillis() + " ms.")
                            + " Every rank must open jbtl, and as often as the others do.");
                }
            }
            try {
                // Once all have come, the last one's exchange has its own timeout.
                TimeUnit.NANOSECONDS.timedWait(this, left <= 0 ? Long.MAX_VALUE : left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new BtlException("interrupted while waiting for the addresses of the other ranks", e);
            }
        }
        return joined.result;
    }

    private Modex withOtherProcesses(Round joined, Duration timeout) {
        List<byte[]> own = List.of(joined.entries);
        if (launched == null || layout.processes() == 1) {
            return rank -> own.get(rank).clone();
        }
        Modex processes = launched.exchange(
                FORMAT.writer().list(own, (entry, out) -> out.bytes(entry)).finish(), timeout);
        // Each of this process's ranks may ask for each of another's, and one reading serves them all.
        Map<Integer, List<byte[]>> read = new ConcurrentHashMap<>();
        return rank -> {
            int theirs = layout.processOf(rank);
            List<byte[]> entries = read.computeIfAbsent(theirs, _ -> entriesOf(theirs, processes.get(theirs)));
            return entries.get(rank - layout.firstOf(theirs)).clone();
        };
    }

    private List<byte[]> entriesOf(int theirs, byte[] published) {
        FrameReader in = FORMAT.reader(published, layout.firstOf(theirs));
        List<byte[]> entries = in.list(FrameReader::bytes);
        if (entries.size() != layout.countOf(theirs)) {
            throw in.damaged("it has " + entries.size() + " ranks, not " + layout.countOf(theirs));
        }
        return entries;
    }

    private final class ThreadBootstrap implements Bootstrap {
        private final int rank;

        ThreadBootstrap(int rank) {
            this.rank = rank;
        }

        @Override
        public String jobId() {
            return id;
        }

        @Override
        public int rank() {
            return rank;
        }

        @Override
        public int size() {
            return layout.ranks();
        }

        @Override
        public int node(int peer) {
            return launched == null ? 0 : launched.node(layout.processOf(peer));
        }

        @Override
        public int jvm(int peer) {
            return layout.processOf(peer);
        }

        @Override
        public boolean oneMachine() {
            return launched == null || launched.oneMachine();
        }

        @Override
        public boolean reportsExits() {
            return launched == null || launched.reportsExits();
        }

        @Override
        public Modex exchange(byte[] mine, Duration timeout) {
            return ThreadJob.this.exchange(rank, mine, timeout);
        }

        @Override
        public void abort(int status, String reason) {
            aborter.abort(rank, status, reason);
        }

        @Override
        public void close() {}
    }
}
