package io.jbtl.mpi;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;

/**
 * A datatype beside its type map as the standard writes it: a plain list of entries, made by copying lists.
 *
 * @param markers the entries of no size that set the bounds
 */
record TypeModel(Datatype type, List<Entry> entries, List<Entry> markers, long lower, long upper) {
    static final List<Datatype> PRIMITIVES = List.of(Datatype.BYTE, Datatype.SHORT, Datatype.INT, Datatype.DOUBLE);

    record Entry(Datatype primitive, long at) {}

    static TypeModel of(Datatype basic) {
        List<Entry> one = List.of(new Entry(basic, 0));
        return basic.size() == 0
                ? new TypeModel(basic, List.of(), one, 0, 0)
                : new TypeModel(basic, one, List.of(), 0, basic.size());
    }

    /** Returns a type of at most {@code depth} levels, whose displacements in bytes are multiples of {@code unit}. */
    static TypeModel random(Random random, List<Datatype> primitives, int unit, int depth) {
        if (depth == 0) {
            return of(primitives.get(random.nextInt(primitives.size())));
        }
        TypeModel old = random(random, primitives, unit, depth - 1);
        int count = random.nextInt(10) == 0 ? 0 : random.nextInt(1, 5);
        int length = random.nextInt(1, 4);
        long stride = random.nextInt(-3, 7);
        long[] lengths = random.longs(count, 0, 4).toArray();
        long[] equal = LongStream.range(0, count).map(i -> length).toArray();
        long[] places = random.longs(count, -4, 12).toArray();
        long[] strides = LongStream.range(0, count).map(i -> i * stride).toArray();
        Datatype type = old.type;
        return switch (random.nextInt(7)) {
            case 0 -> old.blocks(type.contiguous(count), new long[] {count}, new long[1]);
            case 1 -> old.blocks(type.vector(count, length, stride), equal, times(strides, old.extent()));
            case 2 -> old.blocks(type.hvector(count, length, stride * unit), equal, times(strides, unit));
            case 3 -> old.blocks(type.indexed(lengths, places), lengths, times(places, old.extent()));
            case 4 -> old.blocks(type.hindexed(lengths, times(places, unit)), lengths, times(places, unit));
            case 5 -> old.resized(random.nextLong(-2, 3) * unit, stride * unit);
            default -> {
                List<TypeModel> members = new ArrayList<>();
                for (int i = 0; i < count; i++) {
                    members.add(
                            switch (random.nextInt(10)) {
                                case 0 -> of(Datatype.LOWER_BOUND);
                                case 1 -> of(Datatype.UPPER_BOUND);
                                default -> random(random, primitives, unit, random.nextInt(depth));
                            });
                }
                Datatype[] types = members.stream().map(TypeModel::type).toArray(Datatype[]::new);
                long[] bytes = times(places, unit);
                yield join(Datatype.struct(lengths, bytes, types), members, lengths, bytes)
                        .padded();
            }
        };
    }

    long extent() {
        return upper - lower;
    }

    /** Returns the position of each byte of {@code count} items, in the order in which they are packed. */
    int[] positions(int count) {
        return LongStream.range(0, count)
                .flatMap(item -> entries.stream()
                        .flatMapToLong(entry ->
                                LongStream.range(0, entry.primitive.size()).map(i -> item * extent() + entry.at + i)))
                .mapToInt(Math::toIntExact)
                .toArray();
    }

    private static long[] times(long[] numbers, long factor) {
        return LongStream.of(numbers).map(n -> n * factor).toArray();
    }

    private TypeModel blocks(Datatype made, long[] lengths, long[] places) {
        return join(made, LongStream.of(lengths).mapToObj(_ -> this).toList(), lengths, places);
    }

    private static TypeModel join(Datatype made, List<TypeModel> members, long[] lengths, long[] places) {
        List<Entry> entries = new ArrayList<>();
        List<Entry> markers = new ArrayList<>();
        List<Long> edges = new ArrayList<>();
        for (int block = 0; block < lengths.length; block++) {
            TypeModel member = members.get(block);
            for (int item = 0; item < lengths[block]; item++) {
                long origin = places[block] + item * member.extent();
                member.entries.forEach(e -> entries.add(new Entry(e.primitive, origin + e.at)));
                member.markers.forEach(e -> markers.add(new Entry(e.primitive, origin + e.at)));
                if (!member.entries.isEmpty() || !member.markers.isEmpty()) {
                    edges.addAll(List.of(origin + member.lower, origin + member.upper));
                }
            }
        }
        long lower = every(edges, 0).min().orElse(0);
        long upper = every(edges, 1).max().orElse(0);
        return new TypeModel(
                made,
                entries,
                markers,
                marked(markers, Datatype.LOWER_BOUND).min().orElse(lower),
                marked(markers, Datatype.UPPER_BOUND).max().orElse(upper));
    }

    private static LongStream every(List<Long> pairs, int half) {
        return LongStream.range(0, pairs.size() / 2).map(i -> pairs.get((int) (2 * i + half)));
    }

    private static LongStream marked(List<Entry> markers, Datatype kind) {
        return markers.stream().filter(e -> e.primitive.equals(kind)).mapToLong(Entry::at);
    }

    private TypeModel padded() {
        long alignment =
                entries.stream().mapToLong(e -> e.primitive.size()).max().orElse(1);
        return marked(markers, Datatype.UPPER_BOUND).findAny().isPresent()
                ? this
                : new TypeModel(type, entries, markers, lower, lower + Math.ceilDiv(extent(), alignment) * alignment);
    }

    private TypeModel resized(long from, long extent) {
        List<Entry> bounds =
                List.of(new Entry(Datatype.LOWER_BOUND, from), new Entry(Datatype.UPPER_BOUND, from + extent));
        return new TypeModel(type.resized(from, extent), entries, bounds, from, from + extent);
    }
}
