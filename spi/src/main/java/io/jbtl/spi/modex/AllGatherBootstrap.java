package io.jbtl.spi.modex;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** What {@link Bootstrap#of} returns. With one rank it is also the bootstrap of a process that no launcher started. */
public final class AllGatherBootstrap implements Bootstrap {
    private final int rank;
    private final int size;
    private final Function<byte[], List<byte[]>> allGather;
    private final Meeting meeting;

    public AllGatherBootstrap(int rank, int size, Function<byte[], List<byte[]>> allGather) {
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("a job of " + size + " has no rank " + rank);
        }
        this.rank = rank;
        this.size = size;
        this.allGather = Objects.requireNonNull(allGather, "allGather");
        meeting = new Meeting(size, this::gather);
    }

    private List<byte[]> gather(byte[] mine) {
        List<byte[]> all = List.copyOf(allGather.apply(mine.clone()));
        if (all.size() != size || !Arrays.equals(all.get(rank), mine)) {
            throw new BtlException("the all-gather must return the bytes of all " + size
                    + " ranks in their order, but has returned " + all.size()
                    + (all.size() == size ? ", with other bytes in the place of this rank, " + rank : ""));
        }
        return all;
    }

    @Override
    public String jobId() {
        return meeting.jobId;
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int node(int peer) {
        return meeting.nodes[Objects.checkIndex(peer, size)];
    }

    @Override
    public boolean oneMachine() {
        return Meeting.isOneMachine(meeting.nodes);
    }

    @Override
    public Modex exchange(byte[] mine, Duration timeout) {
        List<byte[]> all = gather(mine);
        return peer -> all.get(peer).clone();
    }

    @Override
    public void abort(int status, String reason) {
        System.err.println("rank " + rank + " aborts the job: " + reason);
        System.out.flush();
        // An exit status has eight bits, and a failure must not become 0.
        Runtime.getRuntime().halt(status != 0 && (status & 0xff) == 0 ? 1 : status & 0xff);
    }

    @Override
    public void close() {}
}
