package io.jbtl.bootstrap.pmix;

import io.jbtl.bootstrap.ConnectedBootstrap;
import io.jbtl.bootstrap.LauncherConnection;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.Meeting;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The connection to a launcher that offers PMIx. */
final class PmixConnection implements LauncherConnection {
    private static final Duration ABORT_TIMEOUT = Duration.ofSeconds(5);
    /** Launchers take a status of 0 for none, and report the signal that killed the ranks. They exit with 256 as 0. */
    private static final int ABORT_WITH_SUCCESS = 256;
    /** The first byte of what we publish. It also keeps the value from being empty, which PMIx would lose. */
    private static final byte FORMAT = 1;

    private final PmixClient pmix;
    private final int[] nodes;

    PmixConnection(PmixClient pmix) {
        this.pmix = pmix;
        this.nodes = PmixLocality.of(
                pmix.getInt(PmixAbi.PMIX_RANK_WILDCARD, PmixAbi.PMIX_JOB_SIZE),
                pmix.getString(PmixAbi.PMIX_RANK_WILDCARD, PmixAbi.PMIX_LOCAL_PEERS),
                rank -> pmix.getString(rank, PmixAbi.PMIX_HOSTNAME));
    }

    @Override
    public String jobId() {
        return pmix.namespace();
    }

    @Override
    public int rank() {
        return pmix.rank();
    }

    @Override
    public int[] nodes() {
        return nodes;
    }

    @Override
    public boolean reportsExits() {
        return true;
    }

    @Override
    public IntFunction<byte[]> exchange(long round, byte[] mine, Duration timeout) {
        String key = "jbtl.modex." + round;
        byte[] value = new byte[1 + mine.length];
        value[0] = FORMAT;
        System.arraycopy(mine, 0, value, 1, mine.length);
        boolean done = within(timeout, () -> {
            pmix.publish(key, value);
            try {
                pmix.fence();
            } catch (BtlException e) {
                throw new BtlException(
                        missing(key) + " left the job before it published its addresses: " + e.getMessage());
            }
        });
        if (!done) {
            throw ConnectedBootstrap.late(missing(key), timeout);
        }
        return rank -> fetch(rank, key);
    }

    private byte[] fetch(int rank, String key) {
        byte[] value = pmix.getBytes(rank, key);
        if (value.length == 0 || value[0] != FORMAT) {
            throw new BtlException("rank " + rank + " published an unknown format. Run one jbtl release on all ranks.");
        }
        return Arrays.copyOfRange(value, 1, value.length);
    }

    /** Until the fence is over, the launcher knows only about this machine's ranks. */
    private String missing(String key) {
        return IntStream.range(0, nodes.length)
                .filter(rank -> rank != rank() && nodes[rank] == nodes[rank()] && !pmix.hasPublished(rank, key))
                .mapToObj(rank -> "rank " + rank)
                .findFirst()
                .orElse(Meeting.isOneMachine(nodes) ? "a rank" : "a rank on another machine");
    }

    /** Runs calls that cannot be interrupted on a thread that can be left behind, and says whether they ended. */
    private static boolean within(Duration timeout, Runnable calls) {
        var task = new FutureTask<>(calls, true);
        Thread thread = new Thread(task, "jbtl-pmix");
        thread.setDaemon(true);
        thread.start();
        try {
            return task.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (TimeoutException _) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BtlException("interrupted while waiting for the launcher", e);
        } catch (ExecutionException e) {
            throw new BtlException(Objects.requireNonNullElse(e.getCause(), e).getMessage() + ".", e.getCause());
        }
    }

    @Override
    public void abort(int status, String sentence) {
        within(ABORT_TIMEOUT, () -> pmix.abort(status == 0 ? ABORT_WITH_SUCCESS : status, sentence));
    }

    @Override
    public void finish() {
        pmix.finish();
    }
}
