package io.jbtl.mpi.datatype;

import java.util.Objects;

/** Is told where a part of the packed data lies, as equal runs at equal distances. A vector of any length is one such group. */
@FunctionalInterface
public interface StridedRuns {
    /** The first of {@code runs} runs of {@code length} bytes lies {@code offset} from the first item's origin, and at {@code packed} in the packed data. */
    void accept(long offset, long packed, long length, long stride, long runs);

    /** Describes the bytes from {@code from} up to {@code to} of the packed data of a row of items, in the order of packing. */
    static void walk(TypeMap type, long from, long to, StridedRuns action) {
        walk(type, 0, 0, from, to, action);
    }

    /** This row has its origin at {@code origin}, and its data starts at {@code start} of all the packed data. */
    private static void walk(TypeMap type, long origin, long start, long from, long to, StridedRuns action) {
        if (from < to && type.dense && type.extent == type.size) {
            action.accept(origin + type.trueLower + from - start, from, to - from, 0, 1);
            return;
        }
        for (long at = from; at < to; ) {
            long item = (at - start) / type.size;
            long itemStart = start + item * type.size;
            long itemOrigin = origin + item * type.extent;
            long end = Math.min(to, itemStart + type.size);
            if (!type.dense) {
                walkBlocks(Objects.requireNonNull(type.blocks), itemOrigin, itemStart, at, end, action);
            } else if (end - at < type.size) {
                action.accept(itemOrigin + type.trueLower + at - itemStart, at, end - at, 0, 1);
            } else {
                long items = (to - at) / type.size;
                action.accept(itemOrigin + type.trueLower, at, type.size, type.extent, items);
                end = at + items * type.size;
            }
            at = end;
        }
    }

    private static void walkBlocks(Blocks blocks, long origin, long start, long from, long to, StridedRuns action) {
        long block = blocks.blockAt(from - start);
        for (long at = from; at < to; ) {
            TypeMap type = blocks.type(block);
            long blockStart = start + blocks.packedStart(block);
            long blockBytes = blocks.packedStart(block + 1) - blocks.packedStart(block);
            long blockOrigin = origin + blocks.displacement(block);
            long whole = at == blockStart ? (to - at) / blockBytes : 0;
            if (whole != 0 && blocks instanceof Blocks.Strided strided && type.isOneRun(strided.blockLength())) {
                action.accept(blockOrigin + type.trueLower, at, blockBytes, strided.stride(), whole);
                block += whole;
                at += whole * blockBytes;
            } else {
                long end = Math.min(to, blockStart + blockBytes);
                walk(type, blockOrigin, blockStart, at, end, action);
                block++;
                at = end;
            }
        }
    }
}
