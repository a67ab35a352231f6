package io.jbtl.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.btl.jvm.JvmComponent;
import io.jbtl.tck.LocalJob;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows of each kind beside a serial model. All ranks draw the same accesses from one seed, and keep every rank's memory. */
class WindowModelTest {
    private static final int RANKS = 3;
    private static final int INTS = 12_000;

    /** It does not commute, and no target knows it. */
    private static final Op OWN = new Op(
            (left, right, count) -> Arrays.setAll((int[]) right, i -> 31 * ((int[]) right)[i] + ((int[]) left)[i]),
            false,
            1);

    private static final List<Op> OPS = List.of(Op.REPLACE, Op.NO_OP, Op.SUM, Op.MAX, Op.XOR, OWN);
    private static final List<IntBinaryOperator> MEANINGS =
            List.of((a, _) -> a, (_, b) -> b, Integer::sum, Math::max, (a, b) -> a ^ b, (a, b) -> 31 * b + a);

    static LocalJob job(String kind, int ranks) {
        return kind.equals("mapped")
                ? LocalJob.of(ranks).component(new JvmComponent())
                : kind.equals("created") ? Jobs.plain(ranks) : Jobs.harsh(ranks, 1);
    }

    static Window window(Team team, String kind, long bytes) {
        MemorySegment memory = Arena.ofAuto().allocate(bytes + 3, 8);
        if (kind.equals("dynamic")) {
            Window window = team.createDynamicWindow();
            var _ = window.attach(memory.asSlice(3));
            team.barrier();
            return window;
        }
        return kind.equals("mapped")
                ? team.allocateWindow(bytes, 1)
                : team.createWindow(memory.asSlice(kind.equals("unaligned") ? 3 : 0, bytes), 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mapped", "created", "unaligned", "dynamic"})
    void accessesOfAnyTypeMatchTheModel(String kind) {
        Jobs.run(job(kind, RANKS), mpi -> {
            Team world = mpi.world();
            int[][] model = new int[RANKS][INTS];
            Random random = new Random(7);
            try (Window window = window(world, kind, 4 * INTS)) {
                assertThat(window.sharedMemory(0).isPresent()).isEqualTo(kind.equals("mapped"));
                for (int step = 0; step < 300; step++) {
                    step(world, window, model, random, step % 50 == 0);
                }
                int[] own = new int[INTS];
                window.fence(true);
                window.get(Span.of(own), world.rank(), 0, INTS, Datatype.INT);
                window.fence(false);
                assertThat(own).isEqualTo(model[world.rank()]);
            }
        });
    }

    private static void step(Team world, Window window, int[][] model, Random random, boolean large) {
        TypeModel type = TypeModel.random(random, List.of(Datatype.INT), 4, large ? 0 : random.nextInt(3));
        int count = large ? 5000 : random.nextInt(1, 4);
        int at = 4 * (large ? random.nextInt(5000) : random.nextInt(5000, 7000));
        int[] bytes = type.positions(count);
        int[] places = IntStream.range(0, bytes.length / 4)
                .map(i -> (at + bytes[4 * i]) / 4)
                .toArray();
        int origin = random.nextInt(RANKS);
        int target = random.nextInt(RANKS);
        int call = random.nextInt(4);
        int op = call < 2 ? call : random.nextInt(OPS.size());
        boolean fenced = random.nextBoolean();
        Datatype local = random.nextBoolean() ? Datatype.INT : Datatype.INT.resized(0, 8);
        int[] data = random.ints(places.length).toArray();
        if (IntStream.of(places).distinct().count() != places.length
                || IntStream.of(places).anyMatch(place -> place < 0 || place >= INTS)) {
            return;
        }
        int[] before = IntStream.of(places).map(place -> model[target][place]).toArray();
        IntStream.range(0, places.length)
                .forEach(i -> model[target][places[i]] = MEANINGS.get(op).applyAsInt(data[i], before[i]));
        Span out = Span.of(new int[2 * data.length], 0, data.length, local);
        Span in = Span.of(new int[2 * data.length], 0, data.length, local);
        Span.of(data).copyTo(out);
        if (fenced) {
            window.fence(true);
        } else if (world.rank() == origin) {
            window.lock(target, true);
        }
        if (world.rank() == origin) {
            switch (call) {
                case 0 -> window.put(out, target, at, count, type.type());
                case 1 -> window.get(in, target, at, count, type.type());
                case 2 -> window.accumulate(out, target, at, count, type.type(), OPS.get(op));
                default -> window.getAccumulate(out, in, target, at, count, type.type(), OPS.get(op));
            }
        }
        if (fenced) {
            window.fence(false);
        } else if (world.rank() == origin) {
            window.unlock(target);
        }
        world.barrier();
        if (world.rank() == origin && call % 2 == 1) {
            in.copyTo(Span.of(data));
            assertThat(data).isEqualTo(before);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mapped", "created"})
    void accumulatesOfAllKindsAreAtomicAgainstEachOther(String kind) {
        Op ownSum = new Op((left, right, _) -> ((long[]) right)[0] += ((long[]) left)[0], true, 1);
        Jobs.run(job(kind, RANKS), mpi -> {
            Span one = Span.of(new long[] {1});
            long[] seen = {0};
            try (Window window = window(mpi.world(), kind, 8)) {
                window.fence(true);
                for (int i = 0; i < 300; i++) {
                    window.accumulate(one, 0, 0, 1, Datatype.LONG, Op.SUM);
                    window.accumulate(one, 0, 0, 1, Datatype.LONG, ownSum);
                    long expected;
                    do {
                        expected = seen[0];
                        window.compareAndSwap(
                                Span.of(new long[] {expected + 1}),
                                Span.of(new long[] {expected}),
                                Span.of(seen),
                                0,
                                0);
                    } while (seen[0] != expected);
                }
                window.fence(true);
                window.get(Span.of(seen), 0, 0, 1, Datatype.LONG);
                window.fence(false);
                assertThat(seen).containsExactly(3 * 300 * RANKS);
            }
        });
    }

    @Test
    void aFetchAndAddIsOneMessageAndAStridedPutAsFewAsItsBytesNeed() {
        Jobs.plain(2).run(btl -> {
            try (Mpi mpi = Mpi.open(btl, Threading.SINGLE);
                    Window window = window(mpi.world(), "created", 80_000)) {
                window.lockAll();
                if (btl.rank() == 0) {
                    LongSupplier sent = () -> btl.counters().get("memory").get("messages_sent");
                    Span word = Span.of(new long[] {1});
                    window.getAccumulate(word, word, 1, 0, 1, Datatype.LONG, Op.SUM);
                    window.flush(1);
                    long before = sent.getAsLong();
                    for (int i = 0; i < 100; i++) {
                        window.getAccumulate(word, word, 1, 0, 1, Datatype.LONG, Op.SUM);
                        window.flush(1);
                    }
                    // The layer's own messages, which set the regions up, may still be among them.
                    assertThat(sent.getAsLong() - before).isBetween(100L, 110L);
                    window.put(Span.of(new int[10_000]), 1, 0, 1, Datatype.INT.vector(10_000, 1, 2));
                    window.flush(1);
                    assertThat(sent.getAsLong() - before).isLessThan(300);
                }
                window.unlockAll();
            }
        });
    }

    @Test
    void aDynamicWindowTakesThousandsOfPiecesAndRefusesWhatLiesBetween() {
        Jobs.run(Jobs.plain(2), mpi -> {
            try (Window window = mpi.world().createDynamicWindow()) {
                MemorySegment all = Arena.ofAuto().allocate(5 * 5000);
                for (int piece = 0; piece < 5000; piece++) {
                    assertThat(window.attach(all.asSlice(5L * piece, 5))).isEqualTo(8L * piece);
                }
                window.detach(all.asSlice(5, 5));
                window.fence(true);
                int peer = 1 - mpi.world().rank();
                Span seven = Span.of(new int[] {7});
                for (long outside : new long[] {-8, 2, 8, 8 * 5000, Long.MAX_VALUE, Long.MIN_VALUE}) {
                    assertThatThrownBy(() -> window.put(seven, peer, outside, 1, Datatype.INT))
                            .isInstanceOf(IndexOutOfBoundsException.class);
                    assertThatThrownBy(() -> window.get(seven, peer, outside, 1, Datatype.INT))
                            .isInstanceOf(IndexOutOfBoundsException.class);
                }
                window.put(seven, peer, 8 * 4999 + 1, 1, Datatype.INT);
                window.fence(false);
                assertThat(all.get(JAVA_INT_UNALIGNED, 5 * 4999 + 1)).isEqualTo(7);
                assertThat(all.asSlice(0, 5 * 4999 + 1).toArray(ValueLayout.JAVA_BYTE))
                        .containsOnly(0);
            }
        });
    }
}
