package mpi;

import io.jbtl.mpi.Span;
import java.nio.ByteBuffer;

/**
 * A program's own operation for reductions. It overrides one of the two methods, which set each item of the second
 * operand to that of the first combined with it. They run in some thread's progress, may not communicate, and must not
 * keep the operands. If the datatype reaches before its origin, the operands start with its lowest element.
 */
public abstract class UserFunction {
    /** Makes one. */
    public UserFunction() {}

    /** Combines {@code count} items in two arrays of the datatype's base type. */
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) throws MPIException {
        throw new UnsupportedOperationException("a UserFunction must override one of its two methods named call");
    }

    /** Combines {@code count} items in two buffers. By default it copies them to arrays for the other method. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        int length = inOut.capacity() / datatype.base.elementBytes();
        Object inVec = datatype.base.newArray(length);
        Object inOutVec = datatype.base.newArray(length);
        Span.of(Buffers.segment(in)).copyTo(Span.of(inVec));
        Span.of(Buffers.segment(inOut)).copyTo(Span.of(inOutVec));
        call(inVec, inOutVec, count, datatype);
        Span.of(inOutVec).copyTo(Span.of(Buffers.segment(inOut)));
    }
}
