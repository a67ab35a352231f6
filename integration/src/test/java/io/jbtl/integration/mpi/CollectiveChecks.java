package io.jbtl.integration.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs every collective on a team, and checks each result against a formula. */
final class CollectiveChecks {
    /** Composes affine maps, which is associative and does not commute. */
    private static final Op COMPOSE = new Op(
            (left, right, count) -> {
                int[] a = (int[]) left;
                int[] b = (int[]) right;
                for (int i = 0; i < count; i += 2) {
                    b[i + 1] = a[i] * b[i + 1] + a[i + 1];
                    b[i] *= a[i];
                }
            },
            false,
            2);

    private final Team team;
    private final int n;
    private final int me;
    private final int count;
    private final int root;
    private final boolean blocking;

    private CollectiveChecks(Team team, int count, int root, boolean blocking) {
        this.team = team;
        this.n = team.size();
        this.me = team.rank();
        this.count = count;
        this.root = root;
        this.blocking = blocking;
    }

    /** Checks the world, and twice each of half, odd/even and reversed teams; then the cache's counters. */
    static void onEveryTeam(Mpi mpi, boolean cached, int... counts) {
        Team world = mpi.world();
        int n = world.size();
        int me = world.rank();
        check(world, true, counts);
        check(world, false, counts);
        int half = (n + 1) / 2;
        for (int pass = 0; pass < 2; pass++) {
            try (Team halves = world.split(me / half, me);
                    Team parity = world.create(
                            IntStream.range(0, n).filter(r -> r % 2 == me % 2).toArray());
                    Team reversed = world.split(0, -me)) {
                assertThat(halves.rank()).isEqualTo(me % half);
                assertThat(halves.size()).isEqualTo(me < half ? half : n - half);
                assertThat(parity.rank()).isEqualTo(me / 2);
                assertThat(reversed.worldRank(0)).isEqualTo(n - 1);
                for (Team team : List.of(halves, parity, reversed)) {
                    check(team, pass == 0, counts);
                }
            }
        }
        assertThat(mpi.counters())
                .containsEntry("team_cache_hits", cached ? 3L : 0L)
                .containsEntry("team_builds", cached ? 3L : 6L)
                .containsEntry("dropped_messages", 0L);
        world.barrier();
    }

    static void check(Team team, boolean blocking, int... counts) {
        for (int i = 0; i < counts.length; i++) {
            CollectiveChecks checks = new CollectiveChecks(team, counts[i], (i * 3 + 1) % team.size(), blocking);
            checks.call(team::barrier, team::ibarrier);
            checks.broadcast();
            checks.reductions();
            checks.equalParts();
            checks.unequalParts();
        }
    }

    private void call(Runnable waiting, Supplier<Request> starting) {
        if (blocking) {
            waiting.run();
        } else {
            starting.get().await();
        }
    }

    private int[] data(int from, int to, int length) {
        int[] data = new int[length];
        int seed = team.worldRank(from) * 1_000_003 + to * 7919;
        Arrays.setAll(data, i -> (seed + i) * 2 + 1);
        return data;
    }

    private int[] joined(IntFunction<int[]> part) {
        return IntStream.range(0, n).mapToObj(part).flatMapToInt(Arrays::stream).toArray();
    }

    private void expect(String what, int[] actual, int[] expected) {
        if (!Arrays.equals(actual, expected)) {
            throw new AssertionError("%s of %d on %s, root %d: wrong at %d"
                    .formatted(what, count, team, root, Arrays.mismatch(actual, expected)));
        }
    }

    private void broadcast() {
        int[] data = me == root ? data(root, 0, count) : new int[count];
        call(() -> team.bcast(Span.of(data), root), () -> team.ibcast(Span.of(data), root));
        expect("bcast", data, data(root, 0, count));
    }

    private void reductions() {
        for (Op op : List.of(Op.SUM, COMPOSE)) {
            int length = count * op.width();
            int[] expected = data(n - 1, 0, length);
            for (int rank = n - 2; rank >= 0; rank--) {
                int[] left = data(rank, 0, length);
                if (op.commutative()) {
                    Arrays.setAll(expected, i -> left[i] + expected[i]);
                } else {
                    op.combiner().combine(left, expected, length);
                }
            }
            for (boolean inPlace : new boolean[] {false, true}) {
                int[] mine = data(me, 0, length);
                int[] result = inPlace ? mine : new int[length];
                Span in = Span.of(mine);
                Span out = Span.of(result);
                call(() -> team.allreduce(in, out, op), () -> team.iallreduce(in, out, op));
                expect("allreduce", result, expected);
                Arrays.fill(result, 0);
                System.arraycopy(data(me, 0, length), 0, mine, 0, length);
                call(() -> team.reduce(in, out, op, root), () -> team.ireduce(in, out, op, root));
                if (me == root) {
                    expect("reduce", result, expected);
                }
                if (me != root || !inPlace) {
                    expect("the input of reduce", mine, data(me, 0, length));
                }
            }
        }
    }

    private void equalParts() {
        int[] expected = joined(rank -> data(rank, 0, count));
        int[] all = new int[n * count];
        Span mine = Span.of(data(me, 0, count));
        Span atRoot = me == root ? Span.of(all) : Span.empty();
        call(() -> team.gather(mine, atRoot, root), () -> team.igather(mine, atRoot, root));
        expect("gather", all, me == root ? expected : new int[n * count]);

        int[] part = new int[count];
        call(() -> team.scatter(atRoot, Span.of(part), root), () -> team.iscatter(atRoot, Span.of(part), root));
        expect("scatter", part, data(me, 0, count));

        Arrays.fill(all, 0);
        System.arraycopy(part, 0, all, me * count, count);
        Span own = root % 2 == 0 ? mine : Span.of(all, (long) me * count, count);
        call(() -> team.allgather(own, Span.of(all)), () -> team.iallgather(own, Span.of(all)));
        expect("allgather", all, expected);

        int[] row = joined(rank -> data(me, rank, count));
        for (int[] out : List.of(all, row)) {
            call(() -> team.alltoall(Span.of(row), Span.of(out)), () -> team.ialltoall(Span.of(row), Span.of(out)));
            expect("alltoall", out, joined(rank -> data(rank, me, count)));
        }
    }

    /** Parts of several sizes, some empty, laid out last first with a gap after each. */
    private static final class Layout {
        final long[] counts;
        final long[] places;
        final int length;

        Layout(int n, IntUnaryOperator countOf) {
            counts = IntStream.range(0, n).mapToLong(countOf::applyAsInt).toArray();
            places = new long[n];
            int at = 0;
            for (int rank = n - 1; rank >= 0; rank--) {
                places[rank] = at;
                at += (int) counts[rank] + 1;
            }
            length = at;
        }

        int[] filled(IntFunction<int[]> part) {
            int[] all = new int[length];
            for (int rank = 0; rank < counts.length; rank++) {
                System.arraycopy(part.apply(rank), 0, all, (int) places[rank], (int) counts[rank]);
            }
            return all;
        }
    }

    private int[] uneven(int from, int to) {
        return data(from, to, (from + 2 * to + 1) % 3 * count);
    }

    private void unequalParts() {
        Layout l = new Layout(n, rank -> uneven(rank, 0).length);
        int[] expected = l.filled(rank -> uneven(rank, 0));
        int[] all = new int[l.length];
        Span mine = Span.of(uneven(me, 0));
        Span whole = Span.of(all);
        call(
                () -> team.gatherv(mine, whole, l.counts, l.places, root),
                () -> team.igatherv(mine, whole, l.counts, l.places, root));
        expect("gatherv", all, me == root ? expected : new int[l.length]);

        int[] part = new int[(int) l.counts[me]];
        call(
                () -> team.scatterv(whole, l.counts, l.places, Span.of(part), root),
                () -> team.iscatterv(whole, l.counts, l.places, Span.of(part), root));
        expect("scatterv", part, uneven(me, 0));

        Arrays.fill(all, 0);
        call(
                () -> team.allgatherv(mine, whole, l.counts, l.places),
                () -> team.iallgatherv(mine, whole, l.counts, l.places));
        expect("allgatherv", all, expected);

        Layout to = new Layout(n, rank -> uneven(me, rank).length);
        Layout from = new Layout(n, rank -> uneven(rank, me).length);
        Span in = Span.of(to.filled(rank -> uneven(me, rank)));
        int[] out = new int[from.length];
        call(
                () -> team.alltoallv(in, to.counts, to.places, Span.of(out), from.counts, from.places),
                () -> team.ialltoallv(in, to.counts, to.places, Span.of(out), from.counts, from.places));
        expect("alltoallv", out, from.filled(rank -> uneven(rank, me)));
    }
}
