package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.mpi.datatype.StridedRuns;
import io.jbtl.mpi.datatype.TypeCodec;
import io.jbtl.mpi.datatype.TypeMap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Holds datatypes against a naive walk of their type maps. */
class DatatypeTest {
    /** Random items in the smallest memory that holds them, and where each packed byte lies in it. */
    @SuppressWarnings("ArrayRecordComponent") // Samples are never compared.
    private record Sample(TypeModel model, Object memory, MemorySegment view, Span span, int[] positions) {
        static Sample draw(Random random) {
            boolean typed = random.nextBoolean();
            int unit = typed ? Integer.BYTES : 1;
            TypeModel model = TypeModel.random(
                    random, typed ? List.of(Datatype.INT) : TypeModel.PRIMITIVES, unit, random.nextInt(4));
            int count = random.nextInt(12);
            int[] relative = model.positions(count);
            int origin = -IntStream.of(relative).min().orElse(0);
            int[] positions = IntStream.of(relative).map(at -> at + origin).toArray();
            int size = IntStream.of(positions).max().orElse(-1) + 1;
            Object memory = typed
                    ? new int[size / unit]
                    : random.nextBoolean() ? new byte[size] : Arena.ofAuto().allocate(size);
            MemorySegment view = switch (memory) {
                case int[] ints -> MemorySegment.ofArray(ints);
                case byte[] bytes -> MemorySegment.ofArray(bytes);
                default -> (MemorySegment) memory;
            };
            view.copyFrom(MemorySegment.ofArray(Jobs.pattern(size, random.nextInt())));
            if (size > 0) {
                for (int off : new int[] {-1, 1}) {
                    assertThatThrownBy(() -> Span.of(memory, origin / unit + off, count, model.type()))
                            .isInstanceOf(IndexOutOfBoundsException.class);
                }
            }
            return new Sample(model, memory, view, Span.of(memory, origin / unit, count, model.type()), positions);
        }

        byte[] bytes() {
            return view.toArray(ValueLayout.JAVA_BYTE);
        }

        byte[] packed() {
            byte[] all = bytes();
            byte[] packed = new byte[positions.length];
            for (int i = 0; i < packed.length; i++) {
                packed[i] = all[positions[i]];
            }
            return packed;
        }

        byte[] afterUnpacking(byte[] packed) {
            byte[] all = bytes();
            for (int i = 0; i < packed.length; i++) {
                all[positions[i]] = packed[i];
            }
            return all;
        }
    }

    @Test
    void boundsAndElementsAreThoseOfTheTypeMap() {
        for (int seed = 0; seed < 3000; seed++) {
            TypeModel model = TypeModel.random(new Random(seed), TypeModel.PRIMITIVES, 1, seed % 4);
            Datatype type = model.type();
            var bytes = IntStream.of(model.positions(1)).summaryStatistics();
            assertThat(new long[] {type.size(), type.lowerBound(), type.upperBound(), type.extent()})
                    .as("seed %d", seed)
                    .containsExactly(bytes.getCount(), model.lower(), model.upper(), model.extent());
            if (type.size() > 0) {
                assertThat(type.trueLowerBound()).isEqualTo(bytes.getMin());
                assertThat(type.trueExtent()).isEqualTo(bytes.getMax() + 1L - bytes.getMin());
            }
            long at = type.size();
            long elements = model.entries().size();
            for (TypeModel.Entry entry : model.entries()) {
                assertThat(type.elements(at)).isEqualTo(elements++);
                if (entry.primitive().size() > 1) {
                    assertThat(type.elements(at + 1)).isEqualTo(-1);
                }
                at += entry.primitive().size();
            }
        }
    }

    @Test
    void packsAsAWalkOfTheTypeMapDoes() {
        for (int seed = 0; seed < 1500; seed++) {
            Random random = new Random(seed);
            Sample sample = Sample.draw(random);
            byte[] packed = new byte[sample.positions.length];
            sample.span.copyTo(Span.of(packed));
            assertThat(packed).as("seed %d", seed).isEqualTo(sample.packed());

            int first = random.nextInt((int) sample.span.count() + 1);
            int skipped = first * (int) sample.model.type().size();
            byte[] rest = new byte[packed.length - skipped];
            sample.span.slice(first, sample.span.count() - first).copyTo(Span.of(rest));
            assertThat(rest).as("seed %d", seed).isEqualTo(Arrays.copyOfRange(packed, skipped, packed.length));
        }
    }

    @Test
    void longVectorsGoBetweenAnyStridesAndLeaveTheGapsAlone() {
        try (var job = new Jobs.Stepped(Jobs.plain(2).set("btl_memory_eager_limit", 1001), 2)) {
            for (int seed = 0; seed < 200; seed++) {
                Random random = new Random(seed);
                int block = 1 + random.nextInt(5);
                int count = 1 + random.nextInt(1500);
                int[] strides = random.ints(2, block, block + 4)
                        .map(stride -> random.nextBoolean() ? stride : -stride)
                        .toArray();
                int origin = 8 * count;
                int[] from = random.ints(2L * origin + block).toArray();
                int[] to = new int[from.length];
                int[] expected = to.clone();
                for (int i = 0; i < count; i++) {
                    System.arraycopy(from, origin + i * strides[0], expected, origin + i * strides[1], block);
                }
                Span source = Span.of(from, origin, 1, Datatype.INT.vector(count, block, strides[0]));
                Span target = Span.of(
                        to, origin, count, Datatype.INT.contiguous(block).resized(0, 4L * strides[1]));
                if (seed % 3 == 0) {
                    source.copyTo(target);
                } else {
                    job.finish(List.of(
                            job.world(1).irecv(target, 0, 0), job.world(0).isend(source, 1, 0)));
                }
                assertThat(Arrays.mismatch(to, expected)).as("seed %d", seed).isEqualTo(-1);
            }
        }
    }

    /** The fragments are of 32 bytes, so they begin and end anywhere in the two types. */
    @Test
    void aMessageGoesFromOneDatatypeIntoAnother() {
        try (var job = new Jobs.Stepped(Jobs.harsh(2, 1), 2)) {
            for (int seed = 0; seed < 600; seed++) {
                Random random = new Random(seed);
                Sample one = Sample.draw(random);
                Sample other = Sample.draw(random);
                Sample from = one.span.bytes() <= other.span.bytes() ? one : other;
                Sample to = from.equals(one) ? other : one;
                byte[] expected = to.afterUnpacking(from.packed());
                int receiver = seed % 2;
                Request send = job.world(0).isend(from.span, receiver, 0);
                if (random.nextBoolean()) {
                    job.settle();
                }
                Request receive = job.world(receiver).irecv(to.span, 0, 0);
                job.finish(send, receive);
                receive.await();
                assertThat(to.bytes()).as("seed %d", seed).isEqualTo(expected);
            }
        }
    }

    @Test
    void booleansWithGapsTravelAsBytes() {
        boolean[] flags = {true, true, false, true, true, false};
        byte[] packed = new byte[3];
        Span.of(flags, 0, 1, Datatype.BOOLEAN.vector(3, 1, 2)).copyTo(Span.of(packed));
        assertThat(packed).containsExactly(1, 0, 1);
        Span.of(new byte[] {0, 7}).copyTo(Span.of(flags, 5, 1, Datatype.BOOLEAN.vector(2, 1, -3)));
        assertThat(flags).containsExactly(true, true, true, true, true, false);
    }

    @Test
    void typedBuffersAreSpansFromPositionToLimit() {
        DoubleBuffer direct =
                ByteBuffer.allocateDirect(40).order(ByteOrder.nativeOrder()).asDoubleBuffer();
        Span.of(DoubleBuffer.wrap(new double[] {1, 2, 3, 4}).position(1)).copyTo(Span.of(direct.position(2)));
        double[] all = new double[5];
        direct.get(0, all);
        assertThat(all).containsExactly(0, 0, 2, 3, 4);
        assertThat(Span.of(IntBuffer.allocate(9).limit(7)).count()).isEqualTo(7);

        ByteOrder other =
                ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        assertThatThrownBy(() -> Span.of(ByteBuffer.allocate(8).order(other).asIntBuffer()))
                .hasMessageContaining("order(ByteOrder.nativeOrder())");
    }

    @Test
    void aViewFollowsItsMemoryAndSurvivesARefusal() {
        SpanView view = new SpanView();
        int[] got = new int[2];
        view.wrap(new int[] {1, 2, 3, 4}, 1, 1, Datatype.INT.vector(2, 1, 2)).copyTo(Span.of(got));
        assertThat(got).containsExactly(2, 4);
        Span span = view.wrap(new int[] {5, 6, 7}, 1, 2, Datatype.INT);
        assertThatThrownBy(() -> view.wrap(new int[3], 2, 2, Datatype.INT))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> view.wrap(new long[3], 0, 1, Datatype.INT)).hasMessageContaining("longs cannot hold");
        span.copyTo(Span.of(got));
        assertThat(got).containsExactly(6, 7);
        view.clear();
        assertThat(span.bytes()).isZero();
    }

    @Test
    void whatCannotBeIsRefused() {
        assertThatThrownBy(() -> Datatype.INT.vector(-2, 1, 1)).hasMessageContaining("not -2");
        assertThatThrownBy(() -> Datatype.INT.indexed(new long[2], new long[1])).hasMessageContaining("displacement");
        assertThatThrownBy(() -> Datatype.LONG.vector(1L << 40, 1, 1L << 40)).hasMessageContaining("2^63");
        assertThatThrownBy(() -> Span.of(new int[4], 0, Long.MAX_VALUE, Datatype.INT.resized(0, 0)))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> Span.of(new int[4], 0, -1, Datatype.INT.pair()))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> Span.of(new int[2]).copyTo(Span.of(new int[1])))
                .hasMessageContaining("do not fit");
    }

    @Test
    void aHugeVectorTakesNoMemory() {
        Datatype huge = Datatype.INT.vector(1L << 40, 2, 3);
        assertThat(huge.size()).isEqualTo(1L << 43);
        assertThat(huge.elements((1L << 42) + 4)).isEqualTo((1L << 40) + 1);
    }

    @Test
    void aTypeNestsTenThousandDeep() {
        int levels = 10_000;
        Datatype nested = Datatype.INT.vector(2, 1, 2);
        // The packed order, as indices of ints. Each level shifts the last by one, and adds an int before or after it.
        ArrayDeque<Integer> order = new ArrayDeque<>(List.of(levels, levels + 2));
        for (int level = 0; level < levels; level++) {
            long[] one = {1, 1};
            int at = levels - 1 - level;
            if (level % 3 == 0) {
                nested = Datatype.struct(one, new long[] {0, 4}, new Datatype[] {Datatype.INT, nested});
                order.addFirst(at);
            } else {
                nested = Datatype.struct(one, new long[] {4, 0}, new Datatype[] {nested.contiguous(1), Datatype.INT});
                order.addLast(at);
            }
        }
        int[] packed = new int[order.size()];
        for (Datatype type : List.of(nested, TypeCodec.decode(TypeCodec.encode((TypeMap) nested)))) {
            Span.of(IntStream.range(0, levels + 3).toArray(), 0, 1, type).copyTo(Span.of(packed));
            assertThat(packed).isEqualTo(order.stream().mapToInt(index -> index).toArray());
            assertThat(type.elements(4 * 5000)).isEqualTo(5000);
        }
    }

    @Test
    void anyPartOfAnyTypeIsWalkedAndEncodedAsTheModelSays() {
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            TypeModel model = TypeModel.random(random, TypeModel.PRIMITIVES, 1, random.nextInt(4));
            int[] positions = model.positions(3);
            int from = random.nextInt(positions.length + 1);
            int to = random.nextInt(from, positions.length + 1);
            TypeMap type = TypeCodec.decode(TypeCodec.encode((TypeMap) model.type()));
            List<Integer> walked = new ArrayList<>();
            StridedRuns.walk(type, from, to, (offset, packed, length, stride, runs) -> {
                assertThat(packed).isEqualTo(from + walked.size());
                LongStream.range(0, runs * length)
                        .forEach(i -> walked.add((int) (offset + i / length * stride + i % length)));
            });
            assertThat(walked)
                    .as("seed " + seed)
                    .isEqualTo(IntStream.of(positions)
                            .skip(from)
                            .limit(to - from)
                            .boxed()
                            .toList());
            if (from < to) {
                assertThat(type.placeOf(from)).isEqualTo(positions[from]);
                assertThat(type.isAscending(3))
                        .isEqualTo(IntStream.range(1, positions.length).allMatch(i -> positions[i] > positions[i - 1]));
            }
        }
    }
}
