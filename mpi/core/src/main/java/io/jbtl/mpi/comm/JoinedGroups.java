package io.jbtl.mpi.comm;

import io.jbtl.mpi.Group;
import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TeamRequest;
import io.jbtl.mpi.coll.GroupReduction;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.PointToPointCalls;
import io.jbtl.spi.BtlException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An intercommunicator: a hidden team of both groups, and a context on its queues that reaches only the remote one. */
public final class JoinedGroups extends PointToPointCalls implements Intercommunicator {
    private final Communicator both;
    private final Group local;
    private final Group remote;

    /** The ranks of each group in {@link #both}. */
    private final int[] localRanks;

    private final int[] remoteRanks;

    private JoinedGroups(Communicator both, Group local, Group remote) {
        super(new CommContext(both.context(), remote.translate(ranksUpTo(remote.size()), both.group())));
        this.both = both;
        this.local = local;
        this.remote = remote;
        localRanks = local.translate(ranksUpTo(local.size()), both.group());
        remoteRanks = remote.translate(ranksUpTo(remote.size()), both.group());
    }

    /** The leaders swap their groups and tell their members. Then all create the hidden team from the world. */
    static JoinedGroups join(Team world, Team team, int leader, @Nullable Team bridge, int remoteLeader, int tag) {
        // The remote ranks follow their count, which is 0 if the leaders could not meet.
        int[] message = new int[1 + world.size()];
        RuntimeException failure = null;
        if (team.rank() == leader) {
            try {
                Status status = Status.create();
                Objects.requireNonNull(bridge, "the leader needs a bridge")
                        .sendrecv(
                                Span.of(team.group().worldRanks()),
                                remoteLeader,
                                tag,
                                Span.of(message, 1, world.size()),
                                remoteLeader,
                                tag,
                                status);
                message[0] = (int) (status.bytes() / Integer.BYTES);
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        team.bcast(Span.of(message), leader);
        if (message[0] == 0) {
            throw failure != null
                    ? failure
                    : new BtlException("the leader, rank " + leader + ", did not reach the other team's leader");
        }
        Group local = team.group();
        Group remote = Group.of(Arrays.copyOfRange(message, 1, 1 + message[0]));
        if (local.intersection(remote).size() != 0) {
            throw new IllegalArgumentException("the two teams share the " + local.intersection(remote));
        }
        Group all = local.worldRank(0) < remote.worldRank(0) ? local.union(remote) : remote.union(local);
        return new JoinedGroups(
                (Communicator) world.icreate(all.worldRanks(), team.level()).team(), local, remote);
    }

    private static int[] ranksUpTo(int size) {
        return IntStream.range(0, size).toArray();
    }

    @Override
    public int rank() {
        return local.rankOf(both.worldRank(both.rank()));
    }

    @Override
    public Group group() {
        return local;
    }

    @Override
    public Group remoteGroup() {
        return remote;
    }

    @Override
    public Team merge(boolean high) {
        return Objects.requireNonNull(both.split(0, high ? 1 : 0));
    }

    @Override
    public Intercommunicator duplicate() {
        return iduplicate().await();
    }

    @Override
    public Duplication iduplicate() {
        TeamRequest creation = both.iduplicate(both.level());
        return new Duplication() {
            private @Nullable Intercommunicator made;

            @Override
            public Request request() {
                return creation;
            }

            @Override
            public synchronized Intercommunicator await() {
                if (made == null) {
                    made = new JoinedGroups((Communicator) creation.team(), local, remote);
                }
                return made;
            }
        };
    }

    @Override
    public void close() {
        engine.lock.enter();
        markClosed();
        exit();
        both.close();
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of an intercommunicator of " + local.size() + " and " + remote.size();
    }

    @Override
    public Request ibarrier() {
        return both.ibarrier();
    }

    @Override
    public Request ialltoallw(@Nullable Span[] in, @Nullable Span[] out) {
        return both.collectives().exchange(remoteRanks, in, remoteRanks, out);
    }

    @Override
    public Request ireduce(Span in, Span out, Op op, int root) {
        int collector = root == ROOT || root == Team.PROC_NULL ? Team.PROC_NULL : remoteRanks[checkRank(root)];
        int[] receivers = root == ROOT ? new int[] {both.rank()} : new int[0];
        var reduction = new GroupReduction(collector, remoteRanks, receivers, null);
        return root == Team.PROC_NULL
                ? both.collectives().sitOutReduction()
                : both.collectives().reduceBetween(reduction, in, root == ROOT ? out : Span.empty(), op);
    }

    @Override
    public Request iallreduce(Span in, Span out, Op op) {
        return both.collectives()
                .reduceBetween(new GroupReduction(remoteRanks[0], remoteRanks, localRanks, null), in, out, op);
    }

    @Override
    public Request ireduceScatter(Span in, Span out, long[] counts, Op op) {
        if (counts.length != local.size()
                || LongStream.of(counts).anyMatch(count -> count < 0 || count > in.count())
                || LongStream.of(counts).sum() != in.count()
                || out.count() < counts[rank()]) {
            throw new IllegalArgumentException("the counts " + Arrays.toString(counts) + " do not divide a " + in
                    + " among " + local.size() + " members, with this rank's share in a " + out);
        }
        long[] offsets = new long[counts.length + 1];
        for (int i = 0; i < counts.length; i++) {
            offsets[i + 1] = offsets[i] + counts[i] * ((TypedBuffer) in).itemBytes();
        }
        return both.collectives()
                .reduceBetween(
                        new GroupReduction(remoteRanks[0], remoteRanks, localRanks, offsets),
                        in,
                        out.slice(0, counts[rank()]),
                        op);
    }
}
