package io.jbtl.mpi.collective;

import org.jspecify.annotations.Nullable;

/** One rank's plans for one topology. It keeps the latest ones, so a collective that repeats allocates nothing. */
public final class Planner {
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

    private record Entry(Kind kind, long bytes, int root, int unit, boolean commutative, boolean inPlace, Plan plan) {}

    final Topology topology;

    private final int rank;
    private final @Nullable Entry[] kept = new Entry[KEPT];
    private int added;

    public Planner(Topology topology, int rank) {
        this.topology = topology;
        this.rank = rank;
    }

    /** Plans an allreduce of longs among some members of a team, which needs no topology. */
    public static Plan allreduceAmong(int[] members, int rank, long bytes) {
        return new Reductions(bytes, Long.BYTES, true, false).allreduce(Tiers.flat(members, rank));
    }

    /** Plans an allgather among some members of a team, whose parts come in the order of the array. */
    public static Plan allgatherAmong(int[] members, int rank, long bytes) {
        Members m = new Members(members, rank);
        Area all = Area.out(bytes * m.size);
        Plan.Builder plan = new Plan.Builder();
        plan.copy(Area.in(bytes), all.slice(m.me * bytes, bytes));
        Dissemination.allgather(plan, m, all, m.offsets(_ -> bytes));
        return plan.build();
    }

    public Plan allgather(long bytes) {
        return plan(Kind.ALLGATHER, bytes, 0, 1, true, false);
    }

    Movements movements(int root) {
        return new Movements(topology.tiers(rank, root));
    }

    /** {@code bytes} is the size of one member's part, and {@code unit} that of an operand. */
    Plan plan(Kind kind, long bytes, int root, int unit, boolean commutative, boolean inPlace) {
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
        Plan plan = make(kind, bytes, root, unit, commutative, inPlace);
        kept[added++ & (KEPT - 1)] = new Entry(kind, bytes, root, unit, commutative, inPlace, plan);
        return plan;
    }

    private Plan make(Kind kind, long bytes, int root, int unit, boolean commutative, boolean inPlace) {
        Tiers tiers = commutative ? topology.tiers(rank, root) : topology.flat(rank, 0);
        int size = topology.size();
        return switch (kind) {
            case BARRIER -> new Movements(tiers).barrier();
            case BROADCAST -> new Movements(tiers).broadcast(bytes);
            case REDUCE -> new Reductions(bytes, unit, commutative, inPlace).reduce(tiers, rank, root);
            case ALLREDUCE -> new Reductions(bytes, unit, commutative, inPlace).allreduce(tiers);
            case GATHER -> new Movements(tiers).gather(bytes);
            case SCATTER -> new Movements(tiers).scatter(bytes);
            case ALLGATHER ->
                new Movements(tiers).allgather(Area.out(bytes * size).cut(size, 1));
            case ALLTOALL -> new Movements(tiers).alltoall(bytes, inPlace);
        };
    }
}
