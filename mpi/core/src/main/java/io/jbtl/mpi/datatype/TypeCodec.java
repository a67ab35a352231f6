package io.jbtl.mpi.datatype;

import io.jbtl.mpi.Datatype;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * Turns a datatype into numbers, from which another rank makes one with the same elements and extent. Each type that it is made of
 * stands once, before the types that name it by its index.
 *
 * <pre>
 * LEAF     extent  element code   elements      displacement
 * STRIDED  extent  blocks         type  length  stride
 * LISTED   extent  blocks         type  length  displacement  type  length  displacement ...
 * </pre>
 */
public final class TypeCodec {
    private static final int LEAF = 0;
    private static final int STRIDED = 1;
    private static final int LISTED = 2;

    private final IdentityHashMap<TypeMap, Integer> indices = new IdentityHashMap<>();
    private final LongStream.Builder numbers = LongStream.builder();

    private TypeCodec() {}

    public static long[] encode(TypeMap type) {
        var codec = new TypeCodec();
        codec.add(type);
        return codec.numbers.build().toArray();
    }

    private void add(TypeMap type) {
        Blocks blocks = type.blocks;
        if (indices.containsKey(type)) {
            return;
        } else if (blocks == null) {
            numbers.add(LEAF)
                    .add(type.extent)
                    .add(type.typeCode)
                    .add(type.elementCount)
                    .add(type.trueLower);
        } else if (blocks instanceof Blocks.Strided strided) {
            add(strided.type());
            numbers.add(STRIDED).add(type.extent).add(blocks.count(type.size));
            addBlock(blocks, 0, strided.stride());
        } else {
            long count = blocks.count(type.size);
            for (long block = 0; block < count; block++) {
                add(blocks.type(block));
            }
            numbers.add(LISTED).add(type.extent).add(count);
            for (long block = 0; block < count; block++) {
                addBlock(blocks, block, blocks.displacement(block));
            }
        }
        indices.put(type, indices.size());
    }

    private void addBlock(Blocks blocks, long block, long distance) {
        numbers.add(Objects.requireNonNull(indices.get(blocks.type(block))))
                .add(blocks.length(block))
                .add(distance);
    }

    /** Throws a {@link RuntimeException} if the numbers describe no datatype. */
    public static TypeMap decode(long[] encoded) {
        LongBuffer in = LongBuffer.wrap(encoded);
        List<TypeMap> types = new ArrayList<>();
        while (in.hasRemaining()) {
            long kind = in.get();
            long extent = in.get();
            TypeMap type;
            if (kind == LEAF) {
                type = ElementType.ofCode((int) in.get())
                        .datatype()
                        .hindexed(new long[] {in.get()}, new long[] {in.get()});
            } else if (kind == STRIDED) {
                long count = in.get();
                type = types.get((int) in.get()).hvector(count, in.get(), in.get());
            } else {
                type = decodeListed(in, types);
            }
            types.add(type.resized(0, extent));
        }
        return types.getLast();
    }

    private static TypeMap decodeListed(LongBuffer in, List<TypeMap> types) {
        int count = (int) Objects.checkIndex(in.get(), in.remaining());
        var members = new Datatype[count];
        long[] lengths = new long[count];
        long[] displacements = new long[count];
        for (int block = 0; block < count; block++) {
            members[block] = types.get((int) in.get());
            lengths[block] = in.get();
            displacements[block] = in.get();
        }
        return TypeMap.struct(lengths, displacements, members);
    }
}
