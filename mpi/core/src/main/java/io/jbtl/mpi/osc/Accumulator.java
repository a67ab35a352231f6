package io.jbtl.mpi.osc;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.coll.PredefinedOp;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import java.util.Arrays;

/** Combines operands with a piece of a window's items, in two arrays that it reuses. One thread at a time may use it. */
final class Accumulator {
    /** A long accumulate goes in pieces of about this size, each of which is atomic. */
    private static final int PIECE_BYTES = 16 << 10;

    /** The caller fills it. */
    final TypedBuffer operands = new TypedBuffer();

    /** What the window held. */
    final TypedBuffer values = new TypedBuffer();

    private Object operandArray = new byte[0];
    private Object valueArray = new byte[0];
    private ElementType element = ElementType.BYTE;

    /** Refuses an operation that does not suit the items, before anything is changed. */
    static void check(long count, TypeMap type, Op op) {
        ElementType element = type.elementType();
        if (op.combiner() instanceof PredefinedOp builtin
                && (!builtin.takes(element) || (type.isMixed() && builtin.needsType()))) {
            throw new IllegalArgumentException(builtin + " does not apply to a " + type);
        }
        if (op.width() != 1 && count * type.size() / element.bytes() % op.width() != 0) {
            throw new IllegalArgumentException(
                    count + " items of " + type + " are no whole number of operands of " + op.width());
        }
    }

    /** Returns the size of the piece that starts {@code offset} into {@code bytes}. It has whole operands. */
    static int pieceBytes(long offset, long bytes, TypeMap type, Op op) {
        if (bytes - offset <= PIECE_BYTES) {
            return (int) (bytes - offset);
        }
        int operandBytes = op.width() * type.elementType().bytes();
        return Math.max(1, PIECE_BYTES / operandBytes) * operandBytes;
    }

    /** Makes both buffers hold at least {@code bytes}. */
    void prepare(ElementType wanted, int bytes) {
        if (element != wanted || values.bytes() < bytes) {
            int length = Math.ceilDiv(bytes, wanted.bytes());
            operandArray = wanted.newArray(length);
            valueArray = wanted.newArray(length);
            operands.wrap(operandArray, 0, length, wanted.datatype());
            values.wrap(valueArray, 0, length, wanted.datatype());
            element = wanted;
        }
    }

    /** Sets the first {@code bytes} of the values to the operands combined with them. */
    void combine(Op.Combiner combiner, int bytes) {
        combiner.combine(operandArray, valueArray, bytes / element.bytes());
    }

    /** Returns whether both begin with the same bytes. It must have been prepared for bytes. */
    boolean areEqual(int bytes) {
        return Arrays.equals((byte[]) operandArray, 0, bytes, (byte[]) valueArray, 0, bytes);
    }
}
