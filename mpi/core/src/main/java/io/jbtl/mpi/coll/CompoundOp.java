package io.jbtl.mpi.coll;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypeMap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The built-in operations whose operands are several numbers: complex ones, or a value and an int that differ in type. */
public enum CompoundOp implements Op.Combiner {
    COMPLEX_PRODUCT,
    SHORT_MIN_LOC,
    SHORT_MAX_LOC,
    LONG_MIN_LOC,
    LONG_MAX_LOC,
    FLOAT_MIN_LOC,
    FLOAT_MAX_LOC,
    DOUBLE_MIN_LOC,
    DOUBLE_MAX_LOC;

    /** Returns the operation on pairs of a {@code value} and an int, which reach it packed, as bytes. */
    public static Op locating(TypeMap value, boolean greatest) {
        CompoundOp op = switch (value.size() == value.elementType().bytes() ? value.elementType() : ElementType.BYTE) {
            case SHORT -> greatest ? SHORT_MAX_LOC : SHORT_MIN_LOC;
            case LONG -> greatest ? LONG_MAX_LOC : LONG_MIN_LOC;
            case FLOAT -> greatest ? FLOAT_MAX_LOC : FLOAT_MIN_LOC;
            case DOUBLE -> greatest ? DOUBLE_MAX_LOC : DOUBLE_MIN_LOC;
            default ->
                throw new IllegalArgumentException(
                        "the value of such a pair is a short, long, float or double, not a " + value);
        };
        return new Op(op, true, op.valueBytes() + Integer.BYTES);
    }

    private int valueBytes() {
        return switch (this) {
            case SHORT_MIN_LOC, SHORT_MAX_LOC -> Short.BYTES;
            case FLOAT_MIN_LOC, FLOAT_MAX_LOC -> Float.BYTES;
            default -> Long.BYTES;
        };
    }

    @Override
    public void combine(Object left, Object right, int count) {
        if (this != COMPLEX_PRODUCT && left instanceof byte[] a && right instanceof byte[] b) {
            locate(
                    ByteBuffer.wrap(a).order(ByteOrder.nativeOrder()),
                    ByteBuffer.wrap(b).order(ByteOrder.nativeOrder()),
                    count);
        } else if (this == COMPLEX_PRODUCT && left instanceof double[] a && right instanceof double[] b) {
            for (int i = 0; i < count; i += 2) {
                double real = a[i] * b[i] - a[i + 1] * b[i + 1];
                b[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
                b[i] = real;
            }
        } else if (this == COMPLEX_PRODUCT && left instanceof float[] a && right instanceof float[] b) {
            for (int i = 0; i < count; i += 2) {
                float real = a[i] * b[i] - a[i + 1] * b[i + 1];
                b[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
                b[i] = real;
            }
        } else {
            throw new IllegalArgumentException(
                    this + " does not apply to a " + right.getClass().getSimpleName());
        }
    }

    private void locate(ByteBuffer a, ByteBuffer b, int bytes) {
        int pairBytes = valueBytes() + Integer.BYTES;
        for (int at = 0; at < bytes; at += pairBytes) {
            // Adding 0 turns -0.0 into 0.0, which it equals.
            int order = switch (this) {
                case SHORT_MIN_LOC, SHORT_MAX_LOC -> Short.compare(a.getShort(at), b.getShort(at));
                case LONG_MIN_LOC, LONG_MAX_LOC -> Long.compare(a.getLong(at), b.getLong(at));
                case FLOAT_MIN_LOC, FLOAT_MAX_LOC -> Float.compare(a.getFloat(at) + 0f, b.getFloat(at) + 0f);
                default -> Double.compare(a.getDouble(at) + 0d, b.getDouble(at) + 0d);
            };
            boolean greatest =
                    this == SHORT_MAX_LOC || this == LONG_MAX_LOC || this == FLOAT_MAX_LOC || this == DOUBLE_MAX_LOC;
            int index = at + valueBytes();
            if (order == 0 ? a.getInt(index) < b.getInt(index) : (order > 0) == greatest) {
                b.put(at, a, at, pairBytes);
            }
        }
    }
}
