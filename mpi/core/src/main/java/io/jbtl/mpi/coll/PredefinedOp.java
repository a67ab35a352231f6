package io.jbtl.mpi.coll;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypedBuffer;
import java.lang.reflect.Array;
import java.util.Objects;

/** The built-in operations. Each loop indexes both arrays alike, which is the form that the JIT vectorises. */
public enum PredefinedOp implements Op.Combiner {
    SUM,
    PRODUCT,
    MIN,
    MAX,
    AND,
    OR,
    XOR,
    LOGICAL_AND,
    LOGICAL_OR,
    LOGICAL_XOR,
    MIN_LOC,
    MAX_LOC,
    REPLACE,
    NO_OP;

    public boolean takes(ElementType type) {
        if (this == REPLACE || this == NO_OP) {
            return true;
        }
        return (this == AND || this == OR || this == XOR || isLogical())
                ? (type != ElementType.FLOAT && type != ElementType.DOUBLE)
                : type != ElementType.BOOLEAN;
    }

    /** Returns whether the result depends on how the bytes make up elements. */
    public boolean needsType() {
        return this != AND && this != OR && this != XOR && this != REPLACE && this != NO_OP;
    }

    private boolean isLogical() {
        return this == LOGICAL_AND || this == LOGICAL_OR || this == LOGICAL_XOR;
    }

    @Override
    public void combine(Object left, Object right, int count) {
        if (this == MIN_LOC || this == MAX_LOC) {
            locate(left, right, count);
        } else if (this == REPLACE) {
            System.arraycopy(left, 0, right, 0, count);
        } else if (this == NO_OP) {
            return;
        } else if (isVectorized(right)) {
            combine(left, right, 0, count);
        } else {
            each(left, right, count);
        }
    }

    /** Returns whether it commutes, works element by element, and has a loop of its own for such an array. */
    private boolean isVectorized(Object array) {
        return switch (this) {
                    case SUM, PRODUCT, MIN, MAX, AND, OR, XOR -> true;
                    default -> false;
                }
                && (array instanceof double[]
                        || array instanceof long[]
                        || array instanceof int[]
                        || array instanceof float[]);
    }

    /** Returns whether operands and results are at the same indexes of two arrays, which {@link #combineInPlace} needs. */
    boolean combinesInPlace(ElementType type, TypedBuffer mine, long mineAt, TypedBuffer out, long outAt) {
        Object operands = mine.array();
        return operands != null
                && isVectorized(operands)
                && mine.type() == type
                && out.type() == type
                && out.array() != null
                && !mine.overlaps(out)
                && mine.position(mineAt) == out.position(outAt);
    }

    /** Combines this rank's operands with those that lie in the output from {@code at} on. An element counts once its last byte is in. */
    void combineInPlace(TypedBuffer mine, TypedBuffer out, long at, long bytes) {
        int shift = Integer.numberOfTrailingZeros(out.type().bytes());
        long start = out.position(at);
        combine(
                Objects.requireNonNull(mine.runArray()),
                Objects.requireNonNull(out.runArray()),
                (int) (start >> shift),
                (int) ((start + bytes) >> shift));
    }

    /** Combines a range of arrays for which it {@link #isVectorized}. */
    private void combine(Object left, Object right, int from, int to) {
        if (right instanceof double[] b) {
            doubles((double[]) left, b, from, to);
        } else if (right instanceof long[] b) {
            longs((long[]) left, b, from, to);
        } else if (right instanceof int[] b) {
            ints((int[]) left, b, from, to);
        } else {
            floats((float[]) left, (float[]) right, from, to);
        }
    }

    private void doubles(double[] a, double[] b, int from, int to) {
        switch (this) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] + b[i];
                }
            }
            case PRODUCT -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] * b[i];
                }
            }
            case MIN -> {
                for (int i = from; i < to; i++) {
                    b[i] = Math.min(a[i], b[i]);
                }
            }
            case MAX -> {
                for (int i = from; i < to; i++) {
                    b[i] = Math.max(a[i], b[i]);
                }
            }
            default -> throw unsupported(b);
        }
    }

    private void floats(float[] a, float[] b, int from, int to) {
        switch (this) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] + b[i];
                }
            }
            case PRODUCT -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] * b[i];
                }
            }
            case MIN -> {
                for (int i = from; i < to; i++) {
                    b[i] = Math.min(a[i], b[i]);
                }
            }
            case MAX -> {
                for (int i = from; i < to; i++) {
                    b[i] = Math.max(a[i], b[i]);
                }
            }
            default -> throw unsupported(b);
        }
    }

    private void longs(long[] a, long[] b, int from, int to) {
        switch (this) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] + b[i];
                }
            }
            case PRODUCT -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] * b[i];
                }
            }
            case MIN -> {
                for (int i = from; i < to; i++) {
                    b[i] = Math.min(a[i], b[i]);
                }
            }
            case MAX -> {
                for (int i = from; i < to; i++) {
                    b[i] = Math.max(a[i], b[i]);
                }
            }
            case AND -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] & b[i];
                }
            }
            case OR -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] | b[i];
                }
            }
            case XOR -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] ^ b[i];
                }
            }
            default -> throw unsupported(b);
        }
    }

    private void ints(int[] a, int[] b, int from, int to) {
        switch (this) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] + b[i];
                }
            }
            case PRODUCT -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] * b[i];
                }
            }
            case MIN -> {
                for (int i = from; i < to; i++) {
                    b[i] = Math.min(a[i], b[i]);
                }
            }
            case MAX -> {
                for (int i = from; i < to; i++) {
                    b[i] = Math.max(a[i], b[i]);
                }
            }
            case AND -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] & b[i];
                }
            }
            case OR -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] | b[i];
                }
            }
            case XOR -> {
                for (int i = from; i < to; i++) {
                    b[i] = a[i] ^ b[i];
                }
            }
            default -> throw unsupported(b);
        }
    }

    /** Logical operations, and types narrower than int, are rare in large reductions and share one loop. */
    private void each(Object left, Object right, int count) {
        for (int i = 0; i < count; i++) {
            if (right instanceof byte[] b) {
                b[i] = (byte) apply(((byte[]) left)[i], b[i]);
            } else if (right instanceof boolean[] b) {
                b[i] = apply(((boolean[]) left)[i] ? 1 : 0, b[i] ? 1 : 0) != 0;
            } else if (right instanceof short[] b) {
                b[i] = (short) apply(((short[]) left)[i], b[i]);
            } else if (right instanceof char[] b) {
                b[i] = (char) apply(((char[]) left)[i], b[i]);
            } else if (right instanceof int[] b) {
                b[i] = (int) apply(((int[]) left)[i], b[i]);
            } else if (right instanceof long[] b) {
                b[i] = apply(((long[]) left)[i], b[i]);
            } else {
                throw unsupported(right);
            }
        }
    }

    /** Combines two integers. */
    public long apply(long a, long b) {
        return switch (this) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN, MIN_LOC -> Math.min(a, b);
            case REPLACE -> a;
            case NO_OP -> b;
            case MAX, MAX_LOC -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case LOGICAL_AND -> a != 0 && b != 0 ? 1 : 0;
            case LOGICAL_OR -> a != 0 || b != 0 ? 1 : 0;
            case LOGICAL_XOR -> (a != 0) != (b != 0) ? 1 : 0;
        };
    }

    private void locate(Object left, Object right, int count) {
        for (int i = 0; i < count; i += 2) {
            int order = this == MIN_LOC ? compare(left, right, i) : compare(right, left, i);
            if (order < 0 || (order == 0 && compare(left, right, i + 1) < 0)) {
                System.arraycopy(left, i, right, i, 2);
            }
        }
    }

    private static int compare(Object one, Object other, int i) {
        return one instanceof double[] || one instanceof float[]
                ? Double.compare(Array.getDouble(one, i), Array.getDouble(other, i))
                : Long.compare(Array.getLong(one, i), Array.getLong(other, i));
    }

    private IllegalArgumentException unsupported(Object array) {
        return new IllegalArgumentException(
                this + " does not apply to a " + array.getClass().getSimpleName());
    }
}
