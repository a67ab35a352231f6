package io.jbtl.mpi.datatype;

import io.jbtl.spi.Claim;
import io.jbtl.spi.Fragment;
import java.util.Objects;

/**
 * Packs and unpacks a datatype that has gaps, straight into or out of a message. It seeks to any offset in the packed
 * data by descending the type's tree, and from there copies one contiguous run after the other. So it keeps no state
 * between the fragments of a message, and allocates nothing.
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
            if (type.dense) {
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
            copy(storage, blocks.type(block), blockOrigin, inBlock, piece, packed, packedAt + done);
            done += piece;
        }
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
