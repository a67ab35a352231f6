package io.jbtl.mpi.datatype;

import io.jbtl.memory.ArrayBytes;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Fragment;
import java.util.Objects;

/**
 * Packs and unpacks a datatype that has gaps, straight into or out of a message. It seeks to any offset in the packed
 * data by descending the type's tree, and from there copies one contiguous run after the other. So it keeps no state between the fragments of a message, and allocates nothing but a small array for each thread.
 *
 * <p>Each constant is one direction of copying, and knows the class of the packed side.
 */
enum Convertor {
    TO_CLAIM,
    FROM_FRAGMENT,

    /** The packed side is plain bytes of a {@link BufferStorage}. */
    TO_STORAGE,

    /** The packed side is a {@link TypedBuffer}, which may have gaps of its own. */
    FROM_BUFFER;

    /** Runs of up to this length are gathered before they are copied, since a checked copy of each costs more than two plain. */
    private static final int SHORT_RUN = 128;

    private static final int LEAST_GATHERED = 8;
    private static final int SCRATCH_BYTES = 4096;

    /** One for each direction, since unpacking from a buffer that has gaps packs it meanwhile. */
    @SuppressWarnings("ImmutableEnumChecker")
    private final ThreadLocal<TypedBuffer> scratch = ThreadLocal.withInitial(() -> TypedBuffer.allocate(SCRATCH_BYTES));

    /**
     * Copies part of a row of items.
     *
     * @param origin where the row's first item has its origin in {@code storage}
     * @param skip how many bytes of the row's packed data lie before the part
     * @param packedAt where the part lies in {@code packed}
     */
    void copy(BufferStorage storage, TypeMap type, long origin, long skip, long length, Object packed, long packedAt) {
        if (length == 0) {
            return;
        }
        if (type.dense && (type.extent == type.size || skip + length <= type.size)) {
            copyRun(storage, origin + type.trueLower + skip, length, packed, packedAt);
            return;
        }
        long item = origin + skip / type.size * type.extent;
        long inItem = skip % type.size;
        for (long done = 0; done < length; item += type.extent, inItem = 0) {
            long piece = Math.min(length - done, type.size - inItem);
            long runs = type.dense && inItem == 0
                    ? copyRuns(
                            storage,
                            item + type.trueLower,
                            type.size,
                            type.extent,
                            length - done,
                            packed,
                            packedAt + done)
                    : 0;
            if (runs != 0) {
                piece = runs * type.size;
                item += (runs - 1) * type.extent;
            } else if (type.dense) {
                copyRun(storage, item + type.trueLower + inItem, piece, packed, packedAt + done);
            } else {
                copyBlocks(storage, Objects.requireNonNull(type.blocks), item, inItem, piece, packed, packedAt + done);
            }
            done += piece;
        }
    }

    /** Copies part of one item. */
    private void copyBlocks(
            BufferStorage storage, Blocks blocks, long origin, long skip, long length, Object packed, long packedAt) {
        long block = blocks.blockAt(skip);
        long inBlock = skip - blocks.packedStart(block);
        for (long done = 0; done < length; block++, inBlock = 0) {
            long piece = Math.min(length, blocks.packedStart(block + 1) - skip) - done;
            long blockOrigin = origin + blocks.displacement(block);
            TypeMap type = blocks.type(block);
            long runs = inBlock == 0 && blocks instanceof Blocks.Strided strided && type.isOneRun(strided.blockLength())
                    ? copyRuns(
                            storage,
                            blockOrigin + type.trueLower,
                            strided.packedStart(1),
                            strided.stride(),
                            length - done,
                            packed,
                            packedAt + done)
                    : 0;
            if (runs == 0) {
                copy(storage, type, blockOrigin, inBlock, piece, packed, packedAt + done);
                done += piece;
            } else {
                done += runs * piece;
                block += runs - 1;
            }
        }
    }

    /** Copies whole runs that lie a stride apart, of {@code most} bytes at most, and returns how many; 0 if that would not pay. */
    private long copyRuns(
            BufferStorage storage, long at, long run, long stride, long most, Object packed, long packedAt) {
        Object array = storage.array;
        if (run > SHORT_RUN || most < LEAST_GATHERED * run || array == null || !ArrayBytes.hasRuns(array)) {
            return 0;
        }
        int count = (int) (Math.min(most, SCRATCH_BYTES) / run);
        TypedBuffer gathered = scratch.get();
        Object row = Objects.requireNonNull(gathered.array);
        if (this == TO_CLAIM || this == TO_STORAGE) {
            ArrayBytes.copyRuns(array, at, stride, row, 0, run, (int) run, count);
            copyRun(gathered, 0, count * run, packed, packedAt);
        } else {
            copyRun(gathered, 0, count * run, packed, packedAt);
            ArrayBytes.copyRuns(row, 0, run, array, at, stride, (int) run, count);
        }
        return count;
    }

    private void copyRun(BufferStorage storage, long at, long length, Object packed, long packedAt) {
        if (this == TO_CLAIM) {
            storage.writeTo((Claim) packed, (int) packedAt, at, (int) length);
        } else if (this == FROM_FRAGMENT) {
            storage.readFrom((Fragment) packed, (int) packedAt, at, (int) length);
        } else if (this == TO_STORAGE) {
            ((BufferStorage) packed).copyFrom(storage, at, packedAt, length);
        } else {
            ((TypedBuffer) packed).packInto(storage, at, packedAt, length);
        }
    }
}
