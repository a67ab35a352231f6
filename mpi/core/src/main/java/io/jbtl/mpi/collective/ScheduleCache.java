package io.jbtl.mpi.collective;

import org.jspecify.annotations.Nullable;

/** One rank's plans for one topology. It keeps the latest ones, so a collective that repeats allocates nothing. */
public final class ScheduleCache {
    enum Kind {
        BARRIER,
        BROADCAST,
        REDUCE,
        ALLREDUCE,
        GATHER,
        SCATTER,
        ALLGATHER,
        ALLTOALL
    }

    private static final int KEPT = 16;

    private record Entry(
            Kind kind, long bytes, int root, int unit, boolean commutative, boolean inPlace, CollectiveSchedule plan) {}

    final NodeMap topology;

    private final int rank;
    private final @Nullable Entry[] kept = new Entry[KEPT];
    private int added;

    public ScheduleCache(NodeMap topology, int rank) {
        this.topology = topology;
        this.rank = rank;
    }

    /** Plans an allreduce of longs among some members of a team, which needs no topology. */
    public static CollectiveSchedule allreduceAmong(int[] members, int rank, long bytes) {
        return new ReductionPlanner(bytes, Long.BYTES, true, false).allreduce(NodeHierarchy.flat(members, rank));
    }

    /** Plans an allgather among some members of a team, whose parts come in the order of the array. */
    public static CollectiveSchedule allgatherAmong(int[] members, int rank, long bytes) {
        RankList m = new RankList(members, rank);
        BufferRange all = BufferRange.out(bytes * m.size);
        CollectiveSchedule.Builder plan = new CollectiveSchedule.Builder();
        plan.copy(BufferRange.in(bytes), all.slice(m.me * bytes, bytes));
        BruckAlgorithms.allgather(plan, m, all, m.offsets(_ -> bytes));
        return plan.build();
    }

    public CollectiveSchedule allgather(long bytes) {
        return plan(Kind.ALLGATHER, bytes, 0, 1, true, false);
    }

    MovementPlanner movements(int root) {
        return new MovementPlanner(topology.tiers(rank, root));
    }

    /** {@code bytes} is the size of one member's part, and {@code unit} that of an operand. */
    CollectiveSchedule plan(Kind kind, long bytes, int root, int unit, boolean commutative, boolean inPlace) {
        for (Entry e : kept) {
            if (e != null
                    && e.kind == kind
                    && e.bytes == bytes
                    && e.root == root
                    && e.unit == unit
                    && e.commutative == commutative
                    && e.inPlace == inPlace) {
                return e.plan;
            }
        }
        CollectiveSchedule plan = make(kind, bytes, root, unit, commutative, inPlace);
        kept[added++ & (KEPT - 1)] = new Entry(kind, bytes, root, unit, commutative, inPlace, plan);
        return plan;
    }

    private CollectiveSchedule make(Kind kind, long bytes, int root, int unit, boolean commutative, boolean inPlace) {
        NodeHierarchy tiers = commutative ? topology.tiers(rank, root) : topology.flat(rank, 0);
        int size = topology.size();
        return switch (kind) {
            case BARRIER -> new MovementPlanner(tiers).barrier();
            case BROADCAST -> new MovementPlanner(tiers).broadcast(bytes);
            case REDUCE -> new ReductionPlanner(bytes, unit, commutative, inPlace).reduce(tiers, rank, root);
            case ALLREDUCE -> new ReductionPlanner(bytes, unit, commutative, inPlace).allreduce(tiers);
            case GATHER -> new MovementPlanner(tiers).gather(bytes);
            case SCATTER -> new MovementPlanner(tiers).scatter(bytes);
            case ALLGATHER ->
                new MovementPlanner(tiers)
                        .allgather(BufferRange.out(bytes * size).cut(size, 1));
            case ALLTOALL -> new MovementPlanner(tiers).alltoall(bytes, inPlace);
        };
    }
}
