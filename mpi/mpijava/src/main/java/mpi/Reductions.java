package mpi;

import io.jbtl.mpijava.ObjectCollectives;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns an {@link Op} into what one communicator's reductions need. */
final class Reductions {
    /** The most elements that the core takes as one operand. */
    private static final int LONGEST_OPERAND = 1 << 24;

    private @Nullable Op lastOp;
    private @Nullable Datatype lastType;
    private int lastCount;
    private io.jbtl.mpi.Op last = io.jbtl.mpi.Op.SUM;

    /**
     * A user's function gets the whole vector in one call, as under MPJ Express, since some treat several items as one value.
     * The latest is kept, so that a loop allocates nothing.
     */
    io.jbtl.mpi.Op onPrimitives(Op op, Datatype datatype, int count) {
        io.jbtl.mpi.Op predefined = Objects.requireNonNull(op, "op is null").predefined;
        if (predefined != null) {
            return predefined;
        }
        if (!op.equals(lastOp) || !datatype.equals(lastType) || count != lastCount) {
            User_function function = Objects.requireNonNull(op.function);
            boolean whole = count > 0 && (long) count * datatype.items.elementsPerItem() <= LONGEST_OPERAND;
            last = io.jbtl.mpi.Op.onItems(
                    datatype.items.layout,
                    whole ? count : 1,
                    (left, right, index, items) -> function.Call(left, index, right, index, items, datatype),
                    op.commutative);
            lastOp = op;
            lastType = datatype;
            lastCount = count;
        }
        return last;
    }

    static ObjectCollectives.Reducer onObjects(Op op, Datatype datatype, int offset, int count) {
        User_function function = Objects.requireNonNull(op, "op is null").function;
        if (function == null) {
            throw new IllegalArgumentException(
                    "op is predefined, and does not apply to MPI.OBJECT: make one of a User_function");
        }
        return (left, right) -> function.Call(left, offset, right, offset, count, datatype);
    }
}
