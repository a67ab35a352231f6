package io.jbtl.mpi.collective;

import java.util.function.Supplier;

/**
 * Plans the reductions. The choice depends only on what all members know, and no parameter, so they choose alike and a
 * floating-point result is the same in every run.
 */
final class Reductions {
    /** From this size, bytes cost more than rounds. */
    private static final long LARGE = 16 << 10;

    /** A ring has a round for each member, which pays only for parts of this size. */
    private static final long RING_PART = 8 << 10;

    private final Plan.Builder plan = new Plan.Builder();
    private final int unit;
    private final boolean commutative;
    private final Area in;
    private final Area out;

    Reductions(long bytes, int unit, boolean commutative, boolean inPlace) {
        this.unit = unit;
        this.commutative = commutative;
        out = Area.out(bytes);
        in = inPlace ? out : Area.in(bytes);
        plan.copy(Area.in(bytes), in);
    }

    static boolean suitsRing(Members m, long bytes) {
        return m.size > 2 && bytes >= RING_PART * m.size;
    }

    /** The tiers must be flat unless the operation commutes. */
    Plan allreduce(Tiers tiers) {
        Area sum = reduce(tiers.local, in, () -> out);
        Members leaders = tiers.leaders;
        if (leaders.includeMe()) {
            if (commutative && Integer.bitCount(leaders.size) != 1 && suitsRing(leaders, in.bytes())) {
                Rings.reduceScatter(plan, leaders, sum.cut(leaders.size, unit), out.cut(leaders.size, unit));
                Rings.allgather(plan, leaders, out.cut(leaders.size, unit), Rings.NOBODY);
            } else if (in.bytes() >= LARGE) {
                new Butterfly(plan, leaders).halved(sum, out, unit);
            } else {
                new Butterfly(plan, leaders).whole(sum, out);
            }
        }
        Movements.broadcast(plan, tiers.local, out);
        return plan.build();
    }

    /** The tiers are under the root if the operation commutes, and otherwise flat from rank 0. */
    Plan reduce(Tiers tiers, int rank, int root) {
        Supplier<Area> work = () -> rank == root ? out : plan.temp(in.bytes());
        Area local = reduce(tiers.local, in, work);
        if (tiers.leaders.includeMe()) {
            Area sum = reduce(tiers.leaders, local, local.equals(in) ? work : () -> local);
            int top = tiers.all.at(0);
            if (rank == top && rank == root) {
                plan.copy(sum, out);
            } else if (rank == top) {
                plan.send(root, sum);
            } else if (rank == root) {
                plan.receive(top, out);
            }
        }
        return plan.build();
    }

    /** Returns where the first member has the result. */
    private Area reduce(Members m, Area mine, Supplier<Area> work) {
        if (!commutative || !suitsRing(m, mine.bytes())) {
            return Trees.reduce(plan, m, mine, work);
        }
        Area sum = work.get();
        Area[] parts = sum.cut(m.size, unit);
        Rings.reduceScatter(plan, m, mine.cut(m.size, unit), parts);
        Direct.gather(plan, m, parts[m.me], parts);
        return sum;
    }
}
