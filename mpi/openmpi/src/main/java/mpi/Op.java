package mpi;

import io.jbtl.mpi.Span;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An operation for reductions and accumulates. Any thread may use it. */
@SuppressWarnings("ReferenceEquality") // The core's operations are constants.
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
            throw Errors.OF_WORLD.raise(
                    "free", new ErrorClassException(MPI.ERR_OP, name + " is predefined, and cannot be freed"));
        }
        function = null;
    }

    /** Returns whether it has been freed. */
    public boolean isNull() {
        return predefined == null && function == null;
    }

    /** Returns whether it is {@code MPI.NO_OP}. */
    static boolean onlyReads(@Nullable Op op) {
        return op != null && io.jbtl.mpi.Op.NO_OP == op.predefined;
    }

    /** Returns the core's operation for items of a datatype. */
    static io.jbtl.mpi.Op on(@Nullable Op op, @Nullable Datatype given) {
        io.jbtl.mpi.Datatype layout = Datatype.layoutOf(given);
        Datatype type = Objects.requireNonNull(given);
        if (op != null && op.predefined != null) {
            return op.adapt(op.predefined, type.base);
        }
        UserFunction own = op == null ? null : op.function;
        if (op == null || own == null) {
            throw new ErrorClassException(MPI.ERR_OP, "the operation is null, or has been freed");
        }
        return io.jbtl.mpi.Op.onItems(
                layout,
                1,
                (left, right, index, count) -> call(
                        own, Span.of(left, index, count, layout), Span.of(right, index, count, layout), type, layout),
                op.commutative);
    }

    /** Refuses a predefined operation that does not suit a type, and otherwise returns its form for that type. */
    private io.jbtl.mpi.Op adapt(io.jbtl.mpi.Op op, BaseType base) {
        boolean locates = op == io.jbtl.mpi.Op.MIN_LOC || op == io.jbtl.mpi.Op.MAX_LOC;
        boolean arithmetic = op == io.jbtl.mpi.Op.SUM || op == io.jbtl.mpi.Op.PRODUCT;
        boolean orders = op == io.jbtl.mpi.Op.MIN || op == io.jbtl.mpi.Op.MAX;
        boolean suits = switch (base) {
            case BYTE, CHAR, SHORT, INT, LONG, PACKED -> !locates;
            case BOOLEAN -> !locates && !arithmetic && !orders;
            case FLOAT, DOUBLE -> arithmetic || orders;
            case FLOAT_COMPLEX, DOUBLE_COMPLEX -> arithmetic;
            case INT2, SHORT_INT, LONG_INT, FLOAT_INT, DOUBLE_INT -> locates;
        };
        if (!suits && op != io.jbtl.mpi.Op.REPLACE && op != io.jbtl.mpi.Op.NO_OP) {
            throw new ErrorClassException(MPI.ERR_OP, name + " does not apply to MPI." + base);
        } else if (locates && base.located != null) {
            return op == io.jbtl.mpi.Op.MAX_LOC
                    ? io.jbtl.mpi.Op.maxLocOf(base.located)
                    : io.jbtl.mpi.Op.minLocOf(base.located);
        }
        return op == io.jbtl.mpi.Op.PRODUCT && base.element != base ? io.jbtl.mpi.Op.COMPLEX_PRODUCT : op;
    }

    /** The program may have freed the type since the reduction began, so the layout comes apart from it. */
    private static void call(UserFunction function, Span left, Span right, Datatype type, io.jbtl.mpi.Datatype layout) {
        int count = (int) right.count();
        long lastItem = (count - 1) * layout.extent();
        // A Java buffer has nothing before index 0, so it starts with the lowest element if that lies before the
        // origin.
        long origin = Math.max(0, -layout.trueLowerBound() - Math.min(0, lastItem));
        int bytes = Math.toIntExact(Math.max(
                count * layout.extent(),
                origin + Math.max(0, lastItem) + layout.trueLowerBound() + layout.trueExtent()));
        byte[] in = new byte[bytes];
        byte[] inOut = new byte[bytes];
        Span result = Span.of(inOut, origin, count, layout);
        left.copyTo(Span.of(in, origin, count, layout));
        right.copyTo(result);
        try {
            function.call(Buffers.slice(ByteBuffer.wrap(in), 0), Buffers.slice(ByteBuffer.wrap(inOut), 0), count, type);
        } catch (MPIException e) {
            throw new IllegalStateException("the UserFunction threw " + e, e);
        }
        result.copyTo(right);
    }
}
