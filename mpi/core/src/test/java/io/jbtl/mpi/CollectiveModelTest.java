package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares each collective with a serial model. All ranks draw the same cases from one seed, and each rank's input is a
 * function of its rank, so each can work out by itself what it should get.
 */
class CollectiveModelTest {
    private static final int UNTOUCHED = -77;

    /** Composes maps x -> ax + b, with a in the high half of an int and b in the low. It does not commute. */
    private static int compose(int f, int g) {
        return (((f >>> 16) * (g >>> 16)) << 16) | (((g >>> 16) * f + g) & 0xffff);
    }

    /** Items in an array with room around them, and the index of each element in the order of packing. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Items(int[] array, int[] indices, Span span) {
        static Items of(TypeModel model, int count, int offset) {
            int[] bytes = model.positions(count);
            int[] elements = IntStream.range(0, bytes.length / 4)
                    .map(i -> bytes[4 * i] / 4)
                    .toArray();
            int origin = offset - Math.min(0, IntStream.of(elements).min().orElse(0));
            int[] array =
                    new int[origin + Math.max(0, IntStream.of(elements).max().orElse(0)) + 3];
            Arrays.fill(array, UNTOUCHED);
            return new Items(
                    array,
                    IntStream.of(elements).map(i -> origin + i).toArray(),
                    Span.of(array, origin, count, model.type()));
        }

        Items fill(int rank) {
            for (int i = 0; i < indices.length; i++) {
                array[indices[i]] = value(rank, i);
            }
            return this;
        }

        /** Checks the data, and that nothing around it has changed. */
        void expect(IntUnaryOperator packed) {
            int[] expected = new int[array.length];
            Arrays.fill(expected, UNTOUCHED);
            for (int i = 0; i < indices.length; i++) {
                expected[indices[i]] = packed.applyAsInt(i);
            }
            assertThat(Arrays.mismatch(array, expected)).isEqualTo(-1);
        }
    }

    private static int value(int rank, int element) {
        return (element % 5 == rank % 5 ? 0 : (rank + 1) * 0x9E3779B1 + element * 7919) ^ rank;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9})
    void everyCollectiveGivesTheModelsAnswer(int size) {
        Jobs.run(Jobs.harsh(size, size).placement(rank -> rank % 3), mpi -> rounds(mpi.world(), size, 3));
        Jobs.plain(size).run(btl -> {
            try (Mpi mpi = Mpi.openLenient(btl)) {
                rounds(mpi.world(), 100 + size, 1500);
            }
        });
    }

    private static void rounds(Team team, int seed, int mostItems) {
        Random random = new Random(seed);
        for (int round = 0; round < 12; round++) {
            var drawn = new Case(team, random, round % 4 == 0 ? mostItems : 3);
            drawn.moves();
            drawn.movesOfVaryingSize();
            drawn.reductions();
        }
    }

    private static final class Case {
        final Team team;
        final Random random;
        final TypeModel model;
        final int me;
        final int size;
        final int count;
        final int root;
        final int width;
        final boolean blocking;

        Case(Team team, Random random, int mostItems) {
            this.team = team;
            this.random = random;
            me = team.rank();
            size = team.size();
            model = receivable(random);
            width = model.entries().size();
            count = random.nextInt(Math.max(3, mostItems / width) + 1);
            root = random.nextInt(size);
            blocking = random.nextBoolean();
        }

        /** Returns a type whose items do not overlap themselves or each other. */
        static TypeModel receivable(Random random) {
            while (true) {
                TypeModel model = TypeModel.random(random, List.of(Datatype.INT), 4, random.nextInt(3));
                int[] bytes = model.positions(64);
                if (bytes.length > 0 && IntStream.of(bytes).distinct().count() == bytes.length) {
                    return model;
                }
            }
        }

        Items items(int items) {
            return Items.of(model, items, random.nextInt(4));
        }

        void call(Runnable blockingForm, Supplier<Request> otherForm) {
            if (blocking) {
                blockingForm.run();
            } else {
                otherForm.get().await();
            }
        }

        void moves() {
            int part = count * width;
            Items shared = me == root ? items(count).fill(me) : items(count);
            call(() -> team.bcast(shared.span, root), () -> team.ibcast(shared.span, root));
            shared.expect(i -> value(root, i));

            Items mine = items(count).fill(me);
            Items gathered = items(count * size);
            call(() -> team.gather(mine.span, gathered.span, root), () -> team.igather(mine.span, gathered.span, root));
            gathered.expect(i -> me == root ? value(i / part, i % part) : UNTOUCHED);

            Items everywhere = items(count * size);
            call(() -> team.allgather(mine.span, everywhere.span), () -> team.iallgather(mine.span, everywhere.span));
            everywhere.expect(i -> value(i / part, i % part));

            Items row = items(count * size).fill(me);
            Items share = items(count);
            call(() -> team.scatter(row.span, share.span, root), () -> team.iscatter(row.span, share.span, root));
            share.expect(i -> value(root, me * part + i));

            Items column = random.nextBoolean() ? row : items(count * size);
            call(() -> team.alltoall(row.span, column.span), () -> team.ialltoall(row.span, column.span));
            column.expect(i -> value(i / part, me * part + i % part));

            // In place: the root's own part is where it belongs already.
            Items all = items(count * size).fill(me);
            Span own = all.span.slice((long) me * count, count);
            team.scatter(all.span, own, root);
            team.gather(own, all.span, root);
            all.expect(i -> value(me == root || i / part == me ? root : me, i));
        }

        /** Member j's part lies at item (size - 1 - j) * slot, so the parts are in reverse order and have gaps. */
        void movesOfVaryingSize() {
            int slot = count + 1;
            int step = slot * width;
            long[] counts = random.longs(size, 0, count + 1).toArray();
            long[] places =
                    LongStream.range(0, size).map(j -> (size - 1 - j) * slot).toArray();
            IntUnaryOperator owner = i -> size - 1 - i / step;
            IntUnaryOperator gatheredValue = i ->
                    i % step < counts[owner.applyAsInt(i)] * width ? value(owner.applyAsInt(i), i % step) : UNTOUCHED;

            Items mine = items((int) counts[me]).fill(me);
            Items gathered = items(size * slot);
            call(
                    () -> team.gatherv(mine.span, gathered.span, counts, places, root),
                    () -> team.igatherv(mine.span, gathered.span, counts, places, root));
            gathered.expect(me == root ? gatheredValue : _ -> UNTOUCHED);

            Items everywhere = items(size * slot);
            call(
                    () -> team.allgatherv(mine.span, everywhere.span, counts, places),
                    () -> team.iallgatherv(mine.span, everywhere.span, counts, places));
            everywhere.expect(gatheredValue);

            Items row = items(size * slot).fill(me);
            Items share = items((int) counts[me]);
            call(
                    () -> team.scatterv(row.span, counts, places, share.span, root),
                    () -> team.iscatterv(row.span, counts, places, share.span, root));
            share.expect(i -> value(root, (int) places[me] * width + i));

            long[] pairs = LongStream.range(0, size)
                    .map(j -> counts[(int) (j + me) % size])
                    .toArray();
            IntPredicate exchanged = i -> i % step < pairs[owner.applyAsInt(i)] * width;
            IntUnaryOperator theirs = i -> value(owner.applyAsInt(i), (int) places[me] * width + i % step);
            Items column = items(size * slot);
            Span[] in = IntStream.range(0, size)
                    .mapToObj(j -> row.span.slice(places[j], pairs[j]))
                    .toArray(Span[]::new);
            Span[] out = IntStream.range(0, size)
                    .mapToObj(j -> column.span.slice(places[j], pairs[j]))
                    .toArray(Span[]::new);
            call(() -> team.alltoallw(in, out), () -> team.ialltoallw(in, out));
            column.expect(i -> exchanged.test(i) ? theirs.applyAsInt(i) : UNTOUCHED);

            boolean inPlace = random.nextBoolean();
            Items target = inPlace ? row : items(size * slot);
            call(
                    () -> team.alltoallv(row.span, pairs, places, target.span, pairs, places),
                    () -> team.ialltoallv(row.span, pairs, places, target.span, pairs, places));
            target.expect(i -> exchanged.test(i) ? theirs.applyAsInt(i) : inPlace ? value(me, i) : UNTOUCHED);
        }

        void reductions() {
            int choice = random.nextInt(5);
            IntBinaryOperator function = List.<IntBinaryOperator>of(
                            Integer::sum,
                            Math::max,
                            (a, b) -> a ^ b,
                            (a, b) -> a != 0 && b != 0 ? 1 : 0,
                            CollectiveModelTest::compose)
                    .get(choice);
            Op op = List.of(
                            Op.SUM,
                            Op.MAX,
                            Op.XOR,
                            Op.LOGICAL_AND,
                            Op.onItems(model.type(), 1, this::composeItems, false))
                    .get(choice);
            IntBinaryOperator firstRanks = (ranks, i) -> IntStream.range(0, ranks)
                    .map(rank -> value(rank, i))
                    .reduce(function)
                    .orElse(UNTOUCHED);

            Items mine = items(count).fill(me);
            Items reduced = items(count);
            call(
                    () -> team.reduce(mine.span, reduced.span, op, root),
                    () -> team.ireduce(mine.span, reduced.span, op, root));
            reduced.expect(i -> firstRanks.applyAsInt(me == root ? size : 0, i));

            Items before = items(count);
            call(() -> team.exscan(mine.span, before.span, op), () -> team.iexscan(mine.span, before.span, op));
            before.expect(i -> firstRanks.applyAsInt(me, i));

            Items prefix = items(count).fill(me);
            Span source = random.nextBoolean() ? prefix.span : mine.span;
            call(() -> team.scan(source, prefix.span, op), () -> team.iscan(source, prefix.span, op));
            prefix.expect(i -> firstRanks.applyAsInt(me + 1, i));
            mine.expect(i -> value(me, i));

            Items total = random.nextBoolean() ? mine : items(count);
            call(() -> team.allreduce(mine.span, total.span, op), () -> team.iallreduce(mine.span, total.span, op));
            total.expect(i -> firstRanks.applyAsInt(size, i));

            long[] counts = random.longs(size, 0, 2L * count + 1).toArray();
            Items all = items((int) LongStream.of(counts).sum()).fill(me);
            Items share = items((int) counts[me]);
            call(
                    () -> team.reduceScatter(all.span, share.span, counts, op),
                    () -> team.ireduceScatter(all.span, share.span, counts, op));
            int first = (int) LongStream.of(counts).limit(me).sum() * width;
            share.expect(i -> firstRanks.applyAsInt(size, first + i));
        }

        void composeItems(Object left, Object right, int index, int items) {
            int[] bytes = model.positions(items);
            for (int i = 0; i < bytes.length; i += 4) {
                int at = index + bytes[i] / 4;
                ((int[]) right)[at] = compose(((int[]) left)[at], ((int[]) right)[at]);
            }
        }
    }
}
