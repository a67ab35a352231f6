package io.jbtl.mpi;

import io.jbtl.mpi.coll.CompoundOp;
import io.jbtl.mpi.coll.Operands;
import io.jbtl.mpi.coll.PredefinedOp;
import io.jbtl.mpi.coll.UnpackingCombiner;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import java.util.Objects;

/**
 * An associative operation for reductions. Any thread may use it.
 *
 * @param combiner does the work
 * @param commutative whether operands may change places; if not, they are combined in the order of their ranks
 * @param width how many elements make one operand, such as 2 for a complex number
 */
public record Op(Combiner combiner, boolean commutative, int width) {
    /** The sum, of any type but boolean. */
    public static final Op SUM = new Op(PredefinedOp.SUM, true, 1);

    /** The product, of any type but boolean. */
    public static final Op PRODUCT = new Op(PredefinedOp.PRODUCT, true, 1);

    /** The least, of any type but boolean, as {@link Math#min} has it. */
    public static final Op MIN = new Op(PredefinedOp.MIN, true, 1);

    /** The greatest, of any type but boolean, as {@link Math#max} has it. */
    public static final Op MAX = new Op(PredefinedOp.MAX, true, 1);

    /** Java's {@code &}: bitwise on integers, logical on booleans. */
    public static final Op AND = new Op(PredefinedOp.AND, true, 1);

    /** Java's {@code |}: bitwise on integers, logical on booleans. */
    public static final Op OR = new Op(PredefinedOp.OR, true, 1);

    /** Java's {@code ^}: bitwise on integers, logical on booleans. */
    public static final Op XOR = new Op(PredefinedOp.XOR, true, 1);

    /** Whether both are true or not zero, as 1 or 0, on booleans and integers. */
    public static final Op LOGICAL_AND = new Op(PredefinedOp.LOGICAL_AND, true, 1);

    /** Whether either is true or not zero, as 1 or 0, on booleans and integers. */
    public static final Op LOGICAL_OR = new Op(PredefinedOp.LOGICAL_OR, true, 1);

    /** Whether exactly one is true or not zero, as 1 or 0, on booleans and integers. */
    public static final Op LOGICAL_XOR = new Op(PredefinedOp.LOGICAL_XOR, true, 1);

    /** Of pairs of a value and an index, the one with the least value, and among those with the least index. */
    public static final Op MIN_LOC = new Op(PredefinedOp.MIN_LOC, true, 2);

    /** Of pairs of a value and an index, the one with the greatest value, and among those with the least index. */
    public static final Op MAX_LOC = new Op(PredefinedOp.MAX_LOC, true, 2);

    /** The product of complex numbers, each a real and then an imaginary float or double. Their sum is {@link #SUM}. */
    public static final Op COMPLEX_PRODUCT = new Op(CompoundOp.COMPLEX_PRODUCT, true, 2);

    /** The left operand, with which an accumulate of a {@link Window} replaces the target. */
    public static final Op REPLACE = new Op(PredefinedOp.REPLACE, false, 1);

    /** The right operand, with which an accumulate of a {@link Window} only reads the target. */
    public static final Op NO_OP = new Op(PredefinedOp.NO_OP, false, 1);

    /** Combines operands. It runs in some thread's progress, may not call the library, and must not keep the arrays. */
    @FunctionalInterface
    public interface Combiner {
        /**
         * Sets each operand of {@code right} to the one of {@code left} combined with it. Both are arrays of the span's
         * element type, whose first {@code count} elements are a whole number of operands.
         */
        void combine(Object left, Object right, int count);
    }

    /** Combines items that lie in two arrays as their datatype says. It has the limits of a {@link Combiner}. */
    @FunctionalInterface
    public interface ItemCombiner {
        /** Sets each of {@code count} items of {@code right}, the first at {@code index}, to that of {@code left} combined with it. */
        void combine(Object left, Object right, int index, int count);
    }

    /** Returns {@link #MIN_LOC} for a struct of a value and then an int. The {@code value} is a short, long, float or double. */
    public static Op minLocOf(Datatype value) {
        return CompoundOp.locating((TypeMap) value, false);
    }

    /** Returns {@link #MAX_LOC} for the same. */
    public static Op maxLocOf(Datatype value) {
        return CompoundOp.locating((TypeMap) value, true);
    }

    /**
     * Returns an operation for spans of one datatype, whose function sees the items with their gaps, as MPI's user functions
     * do. It is always given a multiple of {@code items} items. One reduction at a time may use the result.
     */
    public static Op onItems(Datatype type, int items, ItemCombiner combiner, boolean commutative) {
        UnpackingCombiner unpacking = new UnpackingCombiner((TypeMap) type, combiner);
        return new Op(unpacking, commutative, (int) Math.min(unpacking.elementsPerItem() * items, Integer.MAX_VALUE));
    }

    /**
     * Sets each operand of {@code right} to that of {@code left} combined with it, on this thread: MPI's local reduction.
     *
     * @throws IllegalArgumentException if the spans differ in size or element type, or do not suit the operation
     */
    public void apply(Span left, Span right) {
        ElementType element = Operands.check(this, (TypedBuffer) right);
        long count = right.bytes() / element.bytes();
        if (left.bytes() != right.bytes() || Operands.check(this, (TypedBuffer) left) != element) {
            throw new IllegalArgumentException(
                    "cannot combine a " + left + " with a " + right + " in operands of " + width);
        }
        Object leftElements = element.newArray(Math.toIntExact(count));
        Object rightElements = element.newArray((int) count);
        left.copyTo(Span.of(leftElements));
        right.copyTo(Span.of(rightElements));
        combiner.combine(leftElements, rightElements, (int) count);
        Span.of(rightElements).copyTo(right);
    }

    /** Checks that an operand has at least one element, and at most 2^24. */
    public Op {
        Objects.requireNonNull(combiner, "combiner");
        if (width < 1 || width > 1 << 24) {
            throw new IllegalArgumentException("an operand has 1 to 2^24 elements, not " + width);
        }
    }
}
