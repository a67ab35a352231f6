package io.jbtl.bootstrap;

import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.internal.BaseParams;
import io.jbtl.spi.modex.Meeting;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This process's membership of a job that it has joined through a {@link LauncherConnection}. Launchers expect one connection for the life of a
 * process, so there is one of these, it serves every open, and it leaves the job when the JVM ends.
 */
public final class ConnectedBootstrap implements ProcessBootstrap {
    /** The pause before an abort. A launcher that has been told of one drops the output that is still on its way. */
    private static final long OUTPUT_NANOS = 300_000_000;

    private static @Nullable ConnectedBootstrap job;
    private static volatile Runnable beforeLeaving = () -> {};

    private final LauncherConnection connection;
    private final int[] nodes;
    private volatile long rounds;
    private volatile boolean outOfStep;

    /** What the last exchange gave, until the layer closes. */
    private volatile @Nullable Modex inUse;

    private ConnectedBootstrap(LauncherConnection connection) {
        this.connection = connection;
        nodes = connection.nodes();
    }

    /** Returns the process's bootstrap, and connects if this is the first call. */
    public static synchronized Optional<Bootstrap> join(Supplier<LauncherConnection> connect) {
        if (job == null) {
            var joined = new ConnectedBootstrap(connect.get());
            job = joined;
            Runtime.getRuntime().addShutdownHook(new Thread(joined::leave, "jbtl-leave"));
        }
        return Optional.of(job);
    }

    /** Has the JVM's end run {@code action} while the job can still be aborted: shutdown hooks run in no order. */
    public static void beforeLeaving(Runnable action) {
        beforeLeaving = action;
    }

    /** Returns how long connecting may take. */
    public static Duration openTimeout() {
        return Params.load().get(BaseParams.OPEN_TIMEOUT);
    }

    /** Returns the error for an exchange that {@code who} has not joined in time. */
    public static BtlException late(String who, Duration timeout) {
        return new BtlException(who + " published no addresses within " + timeout.toMillis()
                + " ms, which is btl_base_open_timeout. Every rank must open jbtl, and as often as the others do.");
    }

    @Override
    public String jobId() {
        return connection.jobId();
    }

    @Override
    public int rank() {
        return connection.rank();
    }

    @Override
    public int size() {
        return nodes.length;
    }

    @Override
    public int node(int rank) {
        return nodes[Objects.checkIndex(rank, nodes.length)];
    }

    @Override
    public boolean oneMachine() {
        return Meeting.isOneMachine(nodes);
    }

    @Override
    public boolean reportsExits() {
        return connection.reportsExits();
    }

    @Override
    public synchronized Modex exchange(byte[] mine, Duration timeout) {
        if (mine.length >= LauncherConnection.MAX_BYTES) {
            throw new IllegalArgumentException(
                    "a rank may exchange under " + LauncherConnection.MAX_BYTES + " bytes, not " + mine.length);
        }
        if (outOfStep) {
            throw new BtlException("an earlier exchange through the launcher failed, and it cannot take one back");
        }
        long round = rounds;
        rounds = round + 1;
        outOfStep = true;
        IntFunction<byte[]> fetch = connection.exchange(round, mine, timeout);
        outOfStep = false;
        Map<Integer, byte[]> fetched = new ConcurrentHashMap<>();
        Modex entries = rank -> fetched.computeIfAbsent(Objects.checkIndex(rank, nodes.length), fetch::apply)
                .clone();
        inUse = entries;
        return entries;
    }

    @Override
    public void abortAs(int culprit, int status, String reason) {
        int exitStatus = JobAbort.exitStatus(status);
        try {
            String sentence = JobAbort.announce(culprit, reason);
            LockSupport.parkNanos(OUTPUT_NANOS);
            connection.abort(exitStatus, sentence);
        } finally {
            Runtime.getRuntime().halt(exitStatus);
        }
    }

    @Override
    public void close() {
        inUse = null;
    }

    /**
     * A launcher ends the job when a rank leaves without finalizing. That is just what should happen when this rank
     * never took part in an exchange, or is out of step: the others would wait for it in vain.
     */
    private void leave() {
        beforeLeaving.run();
        if (size() > 1 && rounds == 0) {
            System.err.println("jbtl: rank " + rank() + " is ending without having called Btl.open or MPI.Init");
            LockSupport.parkNanos(OUTPUT_NANOS);
            connection.desert();
        } else if (!outOfStep) {
            // A shutdown hook of the program's may go on using the layer, and may need any peer's entry.
            Modex entries = inUse;
            for (int rank = 0; entries != null && rank < size(); rank++) {
                var _ = entries.get(rank);
            }
            connection.finish();
        }
    }
}
