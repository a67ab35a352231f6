package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one item of {@link MPI#DOUBLE_COMPLEX} in the caller's buffer, for one thread at a time. */
public final class DoubleComplex {
    private final DoubleBuffer buffer;
    private final int real;

    private DoubleComplex(DoubleBuffer buffer, int index) {
        this.buffer = buffer;
        this.real = 2 * index;
    }

    /** Views the first item. */
    public static DoubleComplex get(DoubleBuffer buffer) {
        return get(buffer, 0);
    }

    /** Views the item at {@code index}. */
    public static DoubleComplex get(DoubleBuffer buffer, int index) {
        return new DoubleComplex(buffer, index);
    }

    /** Views the first item. */
    public static DoubleComplex get(double[] buffer) {
        return get(buffer, 0);
    }

    /** Views the item at {@code index}. */
    public static DoubleComplex get(double[] buffer, int index) {
        return new DoubleComplex(DoubleBuffer.wrap(buffer), index);
    }

    /** Views the first item. */
    public static DoubleComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** Views the item at {@code index}. */
    public static DoubleComplex get(ByteBuffer buffer, int index) {
        return new DoubleComplex(buffer.asDoubleBuffer(), index);
    }

    /** Returns the real part. */
    public double getReal() {
        return buffer.get(real);
    }

    /** Sets the real part. */
    public void putReal(double value) {
        buffer.put(real, value);
    }

    /** Returns the imaginary part. */
    public double getImag() {
        return buffer.get(real + 1);
    }

    /** Sets the imaginary part. */
    public void putImag(double value) {
        buffer.put(real + 1, value);
    }

    /** Returns a buffer that starts at this item. */
    public DoubleBuffer getBuffer() {
        return real == 0 ? buffer : buffer.clear().position(real).slice();
    }
}
