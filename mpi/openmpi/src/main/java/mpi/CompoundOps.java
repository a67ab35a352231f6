package mpi;

import java.nio.ByteBuffer;

/** The predefined operations on complex numbers and on pairs of a value and an index, and which types each suits. */
@SuppressWarnings("ReferenceEquality") // The operations are constants.
final class CompoundOps {
    private CompoundOps() {}

    static io.jbtl.mpi.Op adapt(String name, io.jbtl.mpi.Op op, BaseType base) {
        boolean locates = op == io.jbtl.mpi.Op.MIN_LOC || op == io.jbtl.mpi.Op.MAX_LOC;
        boolean arithmetic = op == io.jbtl.mpi.Op.SUM || op == io.jbtl.mpi.Op.PRODUCT;
        boolean orders = op == io.jbtl.mpi.Op.MIN || op == io.jbtl.mpi.Op.MAX;
        if (op == io.jbtl.mpi.Op.REPLACE || op == io.jbtl.mpi.Op.NO_OP) {
            return op;
        }
        boolean suits = switch (base) {
            case BYTE, CHAR, SHORT, INT, LONG, PACKED -> !locates;
            case BOOLEAN -> !locates && !arithmetic && !orders;
            case FLOAT, DOUBLE -> arithmetic || orders;
            case FLOAT_COMPLEX, DOUBLE_COMPLEX -> arithmetic;
            case INT2, SHORT_INT, LONG_INT, FLOAT_INT, DOUBLE_INT -> locates;
        };
        if (!suits) {
            throw new ClassedFault(MPI.ERR_OP, name + " does not apply to MPI." + base);
        } else if (locates && base != BaseType.INT2) {
            return locator(base, op == io.jbtl.mpi.Op.MAX_LOC);
        }
        return op == io.jbtl.mpi.Op.PRODUCT && base.element != base
                ? new io.jbtl.mpi.Op(CompoundOps::multiply, true, 2)
                : op;
    }

    private static void multiply(Object left, Object right, int count) {
        for (int i = 0; i < count; i += 2) {
            if (left instanceof double[] a && right instanceof double[] b) {
                double real = a[i] * b[i] - a[i + 1] * b[i + 1];
                b[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
                b[i] = real;
            } else if (left instanceof float[] a && right instanceof float[] b) {
                float real = a[i] * b[i] - a[i + 1] * b[i + 1];
                b[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
                b[i] = real;
            }
        }
    }

    /** The elements of such a pair differ in type, so the core passes the pairs packed, as bytes. */
    private static io.jbtl.mpi.Op locator(BaseType pair, boolean greatest) {
        int size = (int) pair.layout.size();
        return new io.jbtl.mpi.Op(
                (left, right, count) -> {
                    ByteBuffer a = MPI.slice((byte[]) left, 0);
                    ByteBuffer b = MPI.slice((byte[]) right, 0);
                    for (int at = 0; at < count; at += size) {
                        int order = compareValues(pair, a, b, at);
                        int index = at + size - Integer.BYTES;
                        if (order == 0 ? a.getInt(index) < b.getInt(index) : (order > 0) == greatest) {
                            b.put(at, a, at, size);
                        }
                    }
                },
                true,
                size);
    }

    /** Adding 0 turns -0.0 into 0.0, which it equals. */
    private static int compareValues(BaseType pair, ByteBuffer a, ByteBuffer b, int at) {
        return switch (pair) {
            case SHORT_INT -> Short.compare(a.getShort(at), b.getShort(at));
            case LONG_INT -> Long.compare(a.getLong(at), b.getLong(at));
            case FLOAT_INT -> Float.compare(a.getFloat(at) + 0f, b.getFloat(at) + 0f);
            default -> Double.compare(a.getDouble(at) + 0d, b.getDouble(at) + 0d);
        };
    }
}
