package io.jbtl.mpi.collective;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.datatype.DataSink;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.spi.Fragment;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Combines a message with local operands as it arrives, a block at a time through two arrays that stay in the nearest
 * cache. So a large reduction needs no buffer of its size, and an operation sees arrays whatever the spans are.
 */
final class ReductionSink implements DataSink {
    private static final int BLOCK_BYTES = 4096;

    private Op op = Op.SUM;
    private Object leftArray = new byte[0];
    private Object rightArray = leftArray;
    private TypedBuffer left = TypedBuffer.EMPTY;
    private TypedBuffer right = TypedBuffer.EMPTY;
    private int block;

    /** The two blocks of each type that has been used, so that a program may alternate between types. */
    private final Map<ElementType, TypedBuffer[]> blocks = new EnumMap<>(ElementType.class);

    /** The same for users' operations. Some go by an array's length, so theirs are no longer than a block. */
    private final Map<ElementType, TypedBuffer[]> exactBlocks = new EnumMap<>(ElementType.class);

    private TypedBuffer mine = TypedBuffer.EMPTY;
    private TypedBuffer out = TypedBuffer.EMPTY;
    private long mineAt;
    private long outAt;
    private long remaining;
    private boolean theirsFirst;
    private int filled;

    /** Not null if the message can go straight to the output and be combined there, which saves two copies. */
    private @Nullable PredefinedOp direct;

    private long arrived;

    /** Gets ready for operands of at most {@code bytes}. */
    void prepare(Op op, ElementType type, long bytes) {
        this.op = op;
        int unit = op.width() * type.bytes();
        block = bytes <= BLOCK_BYTES ? (int) bytes : Math.max(unit, BLOCK_BYTES - BLOCK_BYTES % unit);
        boolean exact = !(op.combiner() instanceof PredefinedOp);
        if (left.type() != type || left.bytes() < block || exact) {
            Map<ElementType, TypedBuffer[]> kept = exact ? exactBlocks : blocks;
            TypedBuffer[] pair = kept.get(type);
            if (pair == null || pair[0].bytes() < block || (exact && pair[0].bytes() != block)) {
                int length = block / type.bytes();
                pair = new TypedBuffer[] {TypedBuffer.of(type.newArray(length)), TypedBuffer.of(type.newArray(length))};
                kept.put(type, pair);
            }
            left = pair[0];
            right = pair[1];
            leftArray = Objects.requireNonNull(left.array());
            rightArray = Objects.requireNonNull(right.array());
        }
    }

    /** Begins a message of {@code bytes}. The result may replace the local operands. */
    void begin(TypedBuffer mine, long mineAt, TypedBuffer out, long outAt, long bytes, boolean theirsFirst) {
        this.mine = mine;
        this.mineAt = mineAt;
        this.out = out;
        this.outAt = outAt;
        this.theirsFirst = theirsFirst;
        remaining = bytes;
        filled = 0;
        arrived = 0;
        direct = op.combiner() instanceof PredefinedOp builtin && areAligned(builtin) ? builtin : null;
    }

    /** Returns whether operands and results are at the same indexes of two arrays, which a vectorized loop needs. */
    private boolean areAligned(PredefinedOp builtin) {
        Object operands = mine.array();
        return operands != null
                && builtin.isVectorized(operands)
                && mine.type() == left.type()
                && out.type() == left.type()
                && out.array() != null
                && !mine.overlaps(out)
                && mine.position(mineAt) == out.position(outAt);
    }

    /** Combines the whole elements among the next bytes, which lie in the output already. */
    private void combineInOutput(PredefinedOp builtin, long bytes) {
        int shift = Integer.numberOfTrailingZeros(left.type().bytes());
        long start = out.position(outAt) + arrived;
        builtin.combine(
                Objects.requireNonNull(mine.array()), Objects.requireNonNull(out.array()), (int) (start >> shift), (int)
                        ((start + bytes) >> shift));
        arrived += bytes;
    }

    void forget() {
        mine = TypedBuffer.EMPTY;
        out = TypedBuffer.EMPTY;
    }

    @Override
    public void take(long offset, Fragment from, int at, int length) {
        if (direct != null) {
            out.take(outAt + arrived, from, at, length);
            combineInOutput(direct, length);
            return;
        }
        for (int done = 0; done < length; ) {
            int piece = Math.min(length - done, block - filled);
            (theirsFirst ? left : right).take(filled, from, at + done, piece);
            done += piece;
            added(piece);
        }
    }

    @Override
    public void take(long offset, TypedBuffer from, long at, long length) {
        if (direct != null) {
            out.take(outAt + arrived, from, at, length);
            combineInOutput(direct, length);
            return;
        }
        for (long done = 0; done < length; ) {
            int piece = (int) Math.min(length - done, block - filled);
            (theirsFirst ? left : right).take(filled, from, at + done, piece);
            done += piece;
            added(piece);
        }
    }

    private void added(int bytes) {
        filled += bytes;
        if (filled == block || filled == remaining) {
            (theirsFirst ? right : left).take(0, mine, mineAt, filled);
            op.combiner()
                    .combine(
                            leftArray,
                            rightArray,
                            filled >> Integer.numberOfTrailingZeros(left.type().bytes()));
            out.take(outAt, right, 0, filled);
            mineAt += filled;
            outAt += filled;
            remaining -= filled;
            filled = 0;
        }
    }
}
