package io.jbtl.mpi.datatype;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The members of a derived datatype, in the order in which they are packed. A block is a row of items of one type. */
sealed interface Blocks {
    TypeMap type(long block);

    /** Returns the origin of the block's first item, in bytes from the origin of the derived type. */
    long displacement(long block);

    /** Returns how many bytes of data come before the block. The index after the last block gives the whole size. */
    long packedStart(long block);

    /** Returns the block that holds a byte of the packed data. */
    long blockAt(long packedOffset);

    /** Returns how many primitive elements come before the block. */
    long elementsBefore(long block);

    /** Returns the number of items in a block. */
    default long length(long block) {
        return (packedStart(block + 1) - packedStart(block)) / type(block).size;
    }

    /** Returns the number of blocks of a datatype that has {@code size} bytes. */
    default long count(long size) {
        return blockAt(size - 1) + 1;
    }

    /**
     * Lists the same data with fewer levels. A level that repeats its member at least doubles the size, so a very deep type is a chain in
     * which each level has one item that holds most of its data. This follows the chain, and lists what lies on either side.
     */
    static Listed flatten(Blocks top, long size) {
        record Block(TypeMap type, long length, long displacement) {}
        List<Block> before = new ArrayList<>();
        List<Block> afterInReverse = new ArrayList<>();
        long origin = 0;
        long bytes = size;
        for (Blocks level = top; ; ) {
            long middle = level.blockAt(bytes / 2);
            for (long block = 0; block < middle; block++) {
                before.add(new Block(level.type(block), level.length(block), origin + level.displacement(block)));
            }
            for (long block = level.count(bytes) - 1; block > middle; block--) {
                afterInReverse.add(
                        new Block(level.type(block), level.length(block), origin + level.displacement(block)));
            }
            TypeMap next = level.type(middle);
            origin += level.displacement(middle);
            if (next.blocks == null || next.size <= bytes / 2 || isRepeated(next.blocks, next.size)) {
                before.add(new Block(next, level.length(middle), origin));
                break;
            }
            level = next.blocks;
            bytes = next.size;
        }
        before.addAll(afterInReverse.reversed());
        var flat = new Listed(before.size());
        before.forEach(block -> flat.add(block.type, block.length, block.displacement));
        return flat;
    }

    /** Returns whether they are a vector of several blocks, which may be too many to list. */
    static boolean isRepeated(Blocks blocks, long size) {
        return blocks instanceof Strided && blocks.count(size) != 1;
    }

    /** Equal blocks at equal distances, which take the same little memory however many they are. */
    record Strided(TypeMap type, long blockLength, long stride) implements Blocks {
        @Override
        public TypeMap type(long block) {
            return type;
        }

        @Override
        public long displacement(long block) {
            return block * stride;
        }

        @Override
        public long packedStart(long block) {
            return block * blockLength * type.size;
        }

        @Override
        public long blockAt(long packedOffset) {
            return packedOffset / (blockLength * type.size);
        }

        @Override
        public long elementsBefore(long block) {
            return block * blockLength * type.elementCount;
        }
    }

    /** Blocks that are listed one by one. Those without data are left out, so the packed starts strictly increase. */
    final class Listed implements Blocks {
        private final TypeMap[] types;
        private final long[] displacements;
        private final long[] packedStarts;
        private final long[] elementsBefore;
        private int count;

        Listed(int capacity) {
            types = new TypeMap[capacity];
            displacements = new long[capacity];
            packedStarts = new long[capacity + 1];
            elementsBefore = new long[capacity + 1];
        }

        int depth() {
            return 1
                    + Arrays.stream(types, 0, count)
                            .mapToInt(type -> type.depth)
                            .max()
                            .orElse(0);
        }

        /** Appends a block, while the datatype is being built. */
        void add(TypeMap type, long length, long displacement) {
            if (length != 0 && type.size != 0) {
                types[count] = type;
                displacements[count] = displacement;
                packedStarts[count + 1] = packedStarts[count] + length * type.size;
                elementsBefore[count + 1] = elementsBefore[count] + length * type.elementCount;
                count++;
            }
        }

        @Override
        public TypeMap type(long block) {
            return types[(int) block];
        }

        @Override
        public long displacement(long block) {
            return displacements[(int) block];
        }

        @Override
        public long packedStart(long block) {
            return packedStarts[(int) block];
        }

        @Override
        public long blockAt(long packedOffset) {
            int found = Arrays.binarySearch(packedStarts, 0, count, packedOffset);
            return found >= 0 ? found : -found - 2;
        }

        @Override
        public long elementsBefore(long block) {
            return elementsBefore[(int) block];
        }
    }
}
