package io.jbtl.mpi.datatype;

import java.util.Arrays;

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
