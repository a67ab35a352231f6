package mpi;

import io.jbtl.mpi.Span;
import org.jspecify.annotations.Nullable;

/** An operation for reductions and accumulates. Any thread may use it. */
public final class Op implements Freeable {
    private final String name;
    private final io.jbtl.mpi.@Nullable Op predefined;
    private final boolean commutative;
    private volatile @Nullable UserFunction function;

    Op(String name, io.jbtl.mpi.Op predefined) {
        this.name = name;
        this.predefined = predefined;
        this.commutative = true;
    }

    /** Makes one of a function. Unless it commutes, operands are combined in the order of their ranks. */
    public Op(UserFunction function, boolean commute) {
        this.name = "the operation";
        this.predefined = null;
        this.function = function;
        this.commutative = commute;
    }

    /** Returns whether operands may change places. */
    public boolean isCommutative() {
        return commutative;
    }

    @Override
    public void free() throws MPIException {
        if (predefined != null) {
            throw MPI.raise("free", new ClassedFault(MPI.ERR_OP, name + " is predefined, and cannot be freed"));
        }
        function = null;
    }

    /** Returns whether it has been freed. */
    public boolean isNull() {
        return predefined == null && function == null;
    }

    /** Returns the core's operation for items of {@code type}. */
    static io.jbtl.mpi.Op on(@Nullable Op op, Datatype type) {
        io.jbtl.mpi.Datatype layout = Datatype.layoutOf(type);
        UserFunction own = op == null ? null : op.function;
        if (op != null && op.predefined != null) {
            return CompoundOps.adapt(op.name, op.predefined, type.base);
        } else if (op == null || own == null) {
            throw new ClassedFault(MPI.ERR_OP, "the operation is null, or has been freed");
        }
        return io.jbtl.mpi.Op.onItems(
                layout,
                1,
                (left, right, index, count) -> call(
                        own, Span.of(left, index, count, layout), Span.of(right, index, count, layout), type, layout),
                op.commutative);
    }

    /** The program may have freed the type since the reduction began, so the layout comes apart from it. */
    private static void call(UserFunction function, Span left, Span right, Datatype type, io.jbtl.mpi.Datatype layout) {
        int count = (int) right.count();
        int bytes = Math.toIntExact(Math.max(
                count * layout.extent(),
                (count - 1) * layout.extent() + layout.trueLowerBound() + layout.trueExtent()));
        byte[] in = new byte[bytes];
        byte[] inOut = new byte[bytes];
        Span result = Span.of(inOut, 0, count, layout);
        left.copyTo(Span.of(in, 0, count, layout));
        right.copyTo(result);
        try {
            function.call(MPI.slice(in, 0), MPI.slice(inOut, 0), count, type);
        } catch (MPIException e) {
            throw new IllegalStateException("the UserFunction threw " + e, e);
        }
        result.copyTo(right);
    }
}
