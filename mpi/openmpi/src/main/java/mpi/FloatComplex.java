package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one item of {@link MPI#FLOAT_COMPLEX} in the caller's buffer, for one thread at a time. */
public final class FloatComplex {
    private final FloatBuffer buffer;
    private final int real;

    private FloatComplex(FloatBuffer buffer, int index) {
        this.buffer = buffer;
        this.real = 2 * index;
    }

    /** Views the first item. */
    public static FloatComplex get(FloatBuffer buffer) {
        return get(buffer, 0);
    }

    /** Views the item at {@code index}. */
    public static FloatComplex get(FloatBuffer buffer, int index) {
        return new FloatComplex(buffer, index);
    }

    /** Views the first item. */
    public static FloatComplex get(float[] buffer) {
        return get(buffer, 0);
    }

    /** Views the item at {@code index}. */
    public static FloatComplex get(float[] buffer, int index) {
        return new FloatComplex(FloatBuffer.wrap(buffer), index);
    }

    /** Views the first item. */
    public static FloatComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** Views the item at {@code index}. */
    public static FloatComplex get(ByteBuffer buffer, int index) {
        return new FloatComplex(buffer.asFloatBuffer(), index);
    }

    /** Returns the real part. */
    public float getReal() {
        return buffer.get(real);
    }

    /** Sets the real part. */
    public void putReal(float value) {
        buffer.put(real, value);
    }

    /** Returns the imaginary part. */
    public float getImag() {
        return buffer.get(real + 1);
    }

    /** Sets the imaginary part. */
    public void putImag(float value) {
        buffer.put(real + 1, value);
    }

    /** Returns a buffer that starts at this item. */
    public FloatBuffer getBuffer() {
        return real == 0 ? buffer : buffer.clear().position(real).slice();
    }
}
