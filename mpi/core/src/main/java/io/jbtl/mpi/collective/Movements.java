package io.jbtl.mpi.collective;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Plans the collectives that only move bytes. Small ones go through the leaders in a logarithmic number of rounds, and
 * large ones take the way with the fewest bytes. Arrays of parts are by rank.
 */
final class Movements {
    /** Up to this size of a member's part, a gather or scatter saves more by fewer rounds than it loses by copies. */
    private static final long SMALL_PART = 2 << 10;

    /** The same for an all-to-all, which forwards each part several times. */
    private static final long SMALL_EXCHANGED_PART = 256;

    /** Up to this many members, an all-to-all sends hardly more messages directly than by dissemination. */
    private static final int FEW = 8;

    private final Plan.Builder plan = new Plan.Builder();
    private final Tiers tiers;
    private final Members all;

    Movements(Tiers tiers) {
        this.tiers = tiers;
        this.all = tiers.all;
    }

    Plan barrier() {
        Trees.gather(plan, tiers.local, Area.NONE, tiers.local.offsets(_ -> 0));
        if (tiers.leaders.includeMe()) {
            Dissemination.barrier(plan, tiers.leaders);
        }
        Trees.broadcast(plan, tiers.local, Area.NONE);
        return plan.build();
    }

    Plan broadcast(long bytes) {
        if (tiers.leaders.includeMe()) {
            broadcast(plan, tiers.leaders, Area.out(bytes));
        }
        broadcast(plan, tiers.local, Area.out(bytes));
        return plan.build();
    }

    static void broadcast(Plan.Builder plan, Members m, Area data) {
        if (Reductions.suitsRing(m, data.bytes())) {
            Area[] parts = data.cut(m.size, 1);
            Direct.scatter(plan, m, parts, parts[m.me]);
            Rings.allgather(plan, m, parts, 0);
        } else {
            Trees.broadcast(plan, m, data);
        }
    }

    Plan gather(long bytes) {
        Area[] parts = Area.out(bytes * all.size).cut(all.size, 1);
        if (bytes > SMALL_PART) {
            return gather(bytes, parts);
        }
        Area node = Trees.gather(plan, tiers.local, Area.in(bytes), tiers.local.offsets(_ -> bytes));
        if (tiers.leaders.includeMe()) {
            long[] offsets = all.offsets(_ -> bytes);
            Area gathered = Trees.gather(plan, tiers.leaders, node, tiers.nodeOffsets(offsets));
            if (all.me == 0) {
                unpack(gathered, offsets, parts);
            }
        }
        return plan.build();
    }

    /** Only the root knows the sizes, so nobody else can forward. */
    Plan gather(long bytes, Area[] parts) {
        Direct.gather(plan, all, Area.in(bytes), arranged(parts));
        return plan.build();
    }

    Plan scatter(long bytes) {
        Area[] parts = Area.in(bytes * all.size).cut(all.size, 1);
        if (bytes > SMALL_PART) {
            return scatter(parts, bytes);
        }
        Area node = Area.NONE;
        if (tiers.leaders.includeMe()) {
            Area packed = all.me == 0 ? pack(arranged(parts)) : Area.NONE;
            node = Trees.scatter(plan, tiers.leaders, packed, tiers.nodeOffsets(all.offsets(_ -> bytes)));
        }
        plan.copy(Trees.scatter(plan, tiers.local, node, tiers.local.offsets(_ -> bytes)), Area.out(bytes));
        return plan.build();
    }

    Plan scatter(Area[] parts, long bytes) {
        Direct.scatter(plan, all, arranged(parts), Area.out(bytes));
        return plan.build();
    }

    Plan allgather(Area[] parts) {
        Area[] arranged = arranged(parts);
        Area mine = Area.in(arranged[all.me].bytes());
        long[] offsets = all.offsets(i -> arranged[i].bytes());
        if (offsets[all.size] > SMALL_PART * all.size) {
            // Node by node, the ring enters each node once.
            plan.copy(mine, arranged[all.me]);
            Rings.allgather(plan, all, arranged, Rings.NOBODY);
            return plan.build();
        }
        Members local = tiers.local;
        Area node = Trees.gather(plan, local, mine, local.offsets(i -> parts[local.at(i)].bytes()));
        Area gathered = plan.temp(offsets[all.size]);
        if (tiers.leaders.includeMe()) {
            plan.copy(node, gathered.parts(offsets, all.me, all.me + local.size));
            Dissemination.allgather(plan, tiers.leaders, gathered, tiers.nodeOffsets(offsets));
        }
        broadcast(plan, local, gathered);
        unpack(gathered, offsets, parts);
        return plan.build();
    }

    Plan alltoall(long bytes, boolean inPlace) {
        Area[] in = Area.in(bytes * all.size).cut(all.size, 1);
        Area[] out = Area.out(bytes * all.size).cut(all.size, 1);
        if (bytes <= SMALL_EXCHANGED_PART && tiers.leaders.size < all.size) {
            alltoallThroughLeaders(in, out, bytes);
        } else if (bytes <= SMALL_EXCHANGED_PART && all.size > FEW) {
            Dissemination.alltoall(plan, all, arranged(in), arranged(out));
        } else {
            return alltoall(in, out, inPlace);
        }
        return plan.build();
    }

    Plan alltoall(Area[] in, Area[] out, boolean inPlace) {
        Area[] sent = arranged(in);
        if (inPlace) {
            Area saved = pack(sent);
            long[] offsets = all.offsets(i -> sent[i].bytes());
            Arrays.setAll(sent, i -> saved.parts(offsets, i, i + 1));
        }
        Direct.alltoall(plan, all, sent, arranged(out));
        return plan.build();
    }

    /** A leader gathers its members' rows, trades one block with each other leader, and scatters the new rows. */
    private void alltoallThroughLeaders(Area[] in, Area[] out, long bytes) {
        Members local = tiers.local;
        long row = bytes * all.size;
        long[] rowOffsets = local.offsets(_ -> row);
        Area rows = Trees.gather(plan, local, pack(arranged(in)), rowOffsets);
        if (tiers.leaders.includeMe()) {
            Area[] leaving = new Area[tiers.leaders.size];
            Area[] coming = new Area[tiers.leaders.size];
            for (int node = 0; node < leaving.length; node++) {
                long at = tiers.start(node) * bytes;
                long length = tiers.start(node + 1) * bytes - at;
                leaving[node] = pack(IntStream.range(0, local.size)
                        .mapToObj(member -> rows.slice(member * row + at, length))
                        .toArray(Area[]::new));
                coming[node] = plan.temp(leaving[node].bytes());
            }
            Direct.alltoall(plan, tiers.leaders, leaving, coming);
            for (int node = 0; node < coming.length; node++) {
                for (int sender = tiers.start(node), i = 0; sender < tiers.start(node + 1); sender++) {
                    for (int member = 0; member < local.size; member++, i++) {
                        plan.copy(
                                coming[node].slice(i * bytes, bytes), rows.slice(member * row + sender * bytes, bytes));
                    }
                }
            }
        }
        unpack(Trees.scatter(plan, local, rows, rowOffsets), all.offsets(_ -> bytes), out);
    }

    /** Returns the parts in the order of the tiers; none for none. */
    private Area[] arranged(Area[] byRank) {
        return IntStream.range(0, byRank.length)
                .mapToObj(i -> byRank[all.at(i)])
                .toArray(Area[]::new);
    }

    private Area pack(Area[] parts) {
        Area packed = plan.temp(Arrays.stream(parts).mapToLong(Area::bytes).sum());
        long at = 0;
        for (Area part : parts) {
            plan.copy(part, packed.slice(at, part.bytes()));
            at += part.bytes();
        }
        return packed;
    }

    private void unpack(Area packed, long[] offsets, Area[] byRank) {
        for (int i = 0; i < all.size; i++) {
            plan.copy(packed.parts(offsets, i, i + 1), byRank[all.at(i)]);
        }
    }
}
