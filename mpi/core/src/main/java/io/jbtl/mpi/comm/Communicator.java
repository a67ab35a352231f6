package io.jbtl.mpi.comm;

import io.jbtl.mpi.Attribute;
import io.jbtl.mpi.CartesianTopology;
import io.jbtl.mpi.Group;
import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TeamFile;
import io.jbtl.mpi.TeamObjects;
import io.jbtl.mpi.TeamRequest;
import io.jbtl.mpi.Topology;
import io.jbtl.mpi.Window;
import io.jbtl.mpi.coll.Collectives;
import io.jbtl.mpi.coll.ScheduleCache;
import io.jbtl.mpi.io.OpenFile;
import io.jbtl.mpi.object.ObjectMessages;
import io.jbtl.mpi.osc.RmaWindow;
import io.jbtl.mpi.pml.CollectiveTags;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.PointToPointCalls;
import io.jbtl.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The one kind of {@link Team}, from its creation to its close. It hands the work to its base class, to {@link
 * Collectives} and to {@link CommunicatorCreation}.
 */
public final class Communicator extends PointToPointCalls implements Team {
    private static final Attribute<Topology> TOPOLOGY = Attribute.inherited(UnaryOperator.identity());

    AttributeTable attributes = new AttributeTable();

    private final CommunicatorRegistry teams;
    private final ScheduleCache planner;
    private final CollectiveTags tags = new CollectiveTags();
    private final Collectives collectives;

    private volatile @Nullable TeamObjects objects;

    /** Null for a world, which never closes. */
    private final @Nullable CommunicatorState state;

    Communicator(
            CommunicatorRegistry teams, CommContext comm, ScheduleCache planner, @Nullable CommunicatorState state) {
        super(comm);
        this.teams = teams;
        this.planner = planner;
        this.state = state;
        this.collectives = new Collectives(this, comm, planner, tags);
    }

    @Override
    public int rank() {
        return comm.rank;
    }

    @Override
    public int size() {
        return comm.ranks.size();
    }

    @Override
    public int worldRank(int rank) {
        return comm.ranks.worldRank(checkRank(rank));
    }

    @Override
    public Group group() {
        return comm.ranks.group();
    }

    @Override
    public @Nullable Topology topology() {
        return attribute(TOPOLOGY);
    }

    @Override
    public <T> @Nullable T attribute(Attribute<T> key) {
        return attributes.get(key);
    }

    @Override
    public <T> void setAttribute(Attribute<T> key, @Nullable T value) {
        attributes.set(key, value);
    }

    public CommContext context() {
        return comm;
    }

    @Override
    public int level() {
        return comm.level;
    }

    @Override
    public void barrier() {
        collectives.barrier(true);
    }

    @Override
    public Request ibarrier() {
        return collectives.barrier(false);
    }

    @Override
    public void bcast(Span data, int root) {
        collectives.bcast(data, root, true);
    }

    @Override
    public Request ibcast(Span data, int root) {
        return collectives.bcast(data, root, false);
    }

    @Override
    public void reduce(Span in, Span out, Op op, int root) {
        collectives.reduce(in, out, op, root, true);
    }

    @Override
    public Request ireduce(Span in, Span out, Op op, int root) {
        return collectives.reduce(in, out, op, root, false);
    }

    @Override
    public void allreduce(Span in, Span out, Op op) {
        collectives.allreduce(in, out, op, true);
    }

    @Override
    public Request iallreduce(Span in, Span out, Op op) {
        return collectives.allreduce(in, out, op, false);
    }

    @Override
    public void gather(Span in, Span out, int root) {
        collectives.gather(in, out, root, true);
    }

    @Override
    public Request igather(Span in, Span out, int root) {
        return collectives.gather(in, out, root, false);
    }

    @Override
    public void gatherv(Span in, Span out, long[] counts, long[] displacements, int root) {
        collectives.gatherv(in, out, counts, displacements, root, true);
    }

    @Override
    public Request igatherv(Span in, Span out, long[] counts, long[] displacements, int root) {
        return collectives.gatherv(in, out, counts, displacements, root, false);
    }

    @Override
    public void scatter(Span in, Span out, int root) {
        collectives.scatter(in, out, root, true);
    }

    @Override
    public Request iscatter(Span in, Span out, int root) {
        return collectives.scatter(in, out, root, false);
    }

    @Override
    public void scatterv(Span in, long[] counts, long[] displacements, Span out, int root) {
        collectives.scatterv(in, counts, displacements, out, root, true);
    }

    @Override
    public Request iscatterv(Span in, long[] counts, long[] displacements, Span out, int root) {
        return collectives.scatterv(in, counts, displacements, out, root, false);
    }

    @Override
    public void allgather(Span in, Span out) {
        collectives.allgather(in, out, true);
    }

    @Override
    public Request iallgather(Span in, Span out) {
        return collectives.allgather(in, out, false);
    }

    @Override
    public void allgatherv(Span in, Span out, long[] counts, long[] displacements) {
        collectives.allgatherv(in, out, counts, displacements, true);
    }

    @Override
    public Request iallgatherv(Span in, Span out, long[] counts, long[] displacements) {
        return collectives.allgatherv(in, out, counts, displacements, false);
    }

    @Override
    public void alltoall(Span in, Span out) {
        collectives.alltoall(in, out, true);
    }

    @Override
    public Request ialltoall(Span in, Span out) {
        return collectives.alltoall(in, out, false);
    }

    @Override
    public void alltoallv(
            Span in, long[] inCounts, long[] inDisplacements, Span out, long[] outCounts, long[] outDisplacements) {
        collectives.alltoallv(in, inCounts, inDisplacements, out, outCounts, outDisplacements, true);
    }

    @Override
    public Request ialltoallv(
            Span in, long[] inCounts, long[] inDisplacements, Span out, long[] outCounts, long[] outDisplacements) {
        return collectives.alltoallv(in, inCounts, inDisplacements, out, outCounts, outDisplacements, false);
    }

    @Override
    public void alltoallw(Span[] in, Span[] out) {
        collectives.alltoallw(in, out, true);
    }

    @Override
    public Request ialltoallw(Span[] in, Span[] out) {
        return collectives.alltoallw(in, out, false);
    }

    @Override
    public void scan(Span in, Span out, Op op) {
        collectives.scan(in, out, op, /* exclusive= */ false, true);
    }

    @Override
    public Request iscan(Span in, Span out, Op op) {
        return collectives.scan(in, out, op, /* exclusive= */ false, false);
    }

    @Override
    public void exscan(Span in, Span out, Op op) {
        collectives.scan(in, out, op, /* exclusive= */ true, true);
    }

    @Override
    public Request iexscan(Span in, Span out, Op op) {
        return collectives.scan(in, out, op, /* exclusive= */ true, false);
    }

    @Override
    public void reduceScatter(Span in, Span out, long[] counts, Op op) {
        collectives.reduceScatter(in, out, counts, op, true);
    }

    @Override
    public Request ireduceScatter(Span in, Span out, long[] counts, Op op) {
        return collectives.reduceScatter(in, out, counts, op, false);
    }

    @Override
    public @Nullable Team withTopology(Topology topology) {
        if (topology.size() > size()) {
            throw new IllegalArgumentException("a " + topology + " needs more ranks than this team's " + size());
        }
        if (rank() >= topology.size()) {
            return null;
        }
        Team team = create(IntStream.range(0, topology.size()).toArray());
        team.setAttribute(TOPOLOGY, topology);
        return team;
    }

    @Override
    public Intercommunicator join(int leader, @Nullable Team bridge, int remoteLeader, int tag) {
        return JoinedGroups.join(teams.world(), this, checkRank(leader), bridge, remoteLeader, tag);
    }

    @Override
    public void revoke() {
        enterEvenIfRevoked();
        try {
            comm.revokeTeam();
        } finally {
            exit();
        }
    }

    @Override
    public boolean isRevoked() {
        engine.lock.enter();
        boolean revoked = comm.queues.isRevoked();
        exit();
        return revoked;
    }

    @Override
    public int agree(int flags) {
        enterEvenIfRevoked();
        try {
            int agreed = flags;
            for (long word : Agreement.allgather(comm, flags)) {
                agreed &= word == Agreement.GONE ? -1 : (int) word;
            }
            return agreed;
        } finally {
            exit();
        }
    }

    @Override
    public Team shrink() {
        enterEvenIfRevoked();
        try {
            return teams.shrink(comm);
        } finally {
            exit();
        }
    }

    @Override
    public TeamRequest icreate(int[] ranks, int level) {
        return startCreate(ranks, level, CommunicatorIdentity.NO_ID);
    }

    @Override
    public TeamRequest icreate(int[] ranks, int level, long id) {
        if (id < 0) {
            throw new IllegalArgumentException("the id of a team is 0 or more, not " + id);
        }
        return startCreate(ranks, level, id);
    }

    private TeamRequest startCreate(int[] ranks, int level, long id) {
        int[] members = ranks.clone();
        int[] sorted = Arrays.stream(members).map(this::checkRank).sorted().toArray();
        for (int i = 1; i < sorted.length; i++) {
            if (sorted[i] == sorted[i - 1]) {
                throw new IllegalArgumentException("rank " + sorted[i] + " is listed twice");
            }
        }
        if (Arrays.binarySearch(sorted, rank()) < 0) {
            throw new IllegalArgumentException("rank " + rank() + " is not in the list: only members create a team");
        }
        return start(level, () -> 0, creation -> creation.create(members, id, tags.nextAmong(sorted)));
    }

    @Override
    public TeamRequest isplit(int color, int key, int level) {
        if (color < NO_COLOR) {
            throw new IllegalArgumentException("a color is 0 or more, or NO_COLOR, not " + color);
        }
        return start(level, tags::next, creation -> creation.split(color, key));
    }

    @Override
    public TeamRequest iduplicate(int level) {
        AttributeTable inherited = attributes.inherit();
        return start(level, tags::next, creation -> creation.duplicate(inherited));
    }

    private TeamRequest start(int level, IntSupplier tag, Consumer<CommunicatorCreation> how) {
        if (level < Endpoint.NO_LEVEL || level > Endpoint.LOWEST_LEVEL) {
            throw new IllegalArgumentException(
                    "level " + level + " is neither NO_LEVEL nor within 0 to " + Endpoint.LOWEST_LEVEL);
        }
        enter();
        try {
            engine.runDeferred(); // That returns the ids of closed teams.
            CommunicatorCreation creation = new CommunicatorCreation(teams, comm, planner, level, tag.getAsInt());
            how.accept(creation);
            return creation;
        } finally {
            exit();
        }
    }

    @Override
    public void close() {
        CommunicatorState own = state;
        engine.lock.enter();
        try {
            if (own != null && markClosed() && engine.isOpen()) {
                own.closed = true;
                comm.queues.whenUnused(() -> {
                    collectives.close();
                    teams.end(own);
                });
            }
        } finally {
            exit();
        }
    }

    /** Closes a numbered world. The caller holds the progress lock. */
    void free(Runnable whenUnused) {
        markClosed();
        comm.queues.whenUnused(() -> {
            collectives.close();
            whenUnused.run();
        });
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of a team of " + size();
    }

    @Override
    public Team splitByNode(int key) {
        return Objects.requireNonNull(split(membersOnThisMachine().findFirst().orElseThrow(), key));
    }

    private IntStream membersOnThisMachine() {
        return IntStream.range(0, size()).filter(member -> teams.isOnThisMachine(comm.ranks.worldRank(member)));
    }

    @Override
    public Request ineighborAlltoallw(Span[] in, Span[] out) {
        Topology topology = topology();
        if (topology == null) {
            throw new IllegalStateException("this team has no topology");
        }
        int[] sources = topology.sources(rank());
        Span[] rooms = out.clone();
        // Where one rank is the neighbour on both sides, what it sends downwards comes first, and arrives from above.
        for (int i = 0;
                topology instanceof CartesianTopology && i + 1 < Math.min(sources.length, rooms.length);
                i += 2) {
            if (sources[i] == sources[i + 1]) {
                rooms[i] = out[i + 1];
                rooms[i + 1] = out[i];
            }
        }
        return collectives.exchange(topology.destinations(rank()), in, sources, rooms);
    }

    Collectives collectives() {
        return collectives;
    }

    @Override
    public Window allocateWindow(long bytes, int unit) {
        Communicator own = privateDuplicate();
        return RmaWindow.allocate(own, own.comm, membersOnThisMachine().count() == size(), bytes, unit);
    }

    @Override
    public Window createWindow(MemorySegment memory, int unit) {
        Objects.requireNonNull(memory, "memory");
        Communicator own = privateDuplicate();
        return RmaWindow.create(
                own,
                own.comm,
                IntStream.range(0, size()).allMatch(member -> teams.isInThisJvm(worldRank(member))),
                memory,
                unit);
    }

    @Override
    public Window createDynamicWindow() {
        Communicator own = privateDuplicate();
        return RmaWindow.createDynamic(own, own.comm);
    }

    @Override
    public TeamFile openFile(Path path, Set<StandardOpenOption> options) {
        return OpenFile.open(this::privateDuplicate, path, options, teams.fileLocking());
    }

    /** Returns a duplicate for the core's own messages, which no interrupt withdraws. */
    public Communicator privateDuplicate() {
        var own = (Communicator) duplicate();
        own.comm.interruptible = false;
        return own;
    }

    @Override
    public TeamObjects objects() {
        TeamObjects made = objects;
        if (made == null) {
            made = new ObjectMessages(this, collectives::exchange);
            objects = made;
        }
        return made;
    }
}
