package io.jbtl.mpj;

import io.jbtl.mpi.Span;
import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.util.function.LongFunction;
import mpjbuf.Buffer;
import mpjdev.Status;

/**
 * Where a message goes: straight into its buffer if it fits. Objects can have any size, whatever the receive's count.
 */
final class ReceiveTarget implements LongFunction<Span> {
    private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

    private final Buffer buffer;
    private ByteBuffer place;
    private boolean inPlace;

    ReceiveTarget(Buffer buffer) {
        this.buffer = buffer;
        this.place = MpjMessageFormat.room(buffer);
    }

    @Override
    public Span apply(long length) {
        if (length > MAX_ARRAY) {
            throw new BtlException("a message of " + length + " bytes is beyond any MPJ buffer");
        }
        inPlace = length <= place.capacity();
        place = inPlace ? place.limit((int) length) : ByteBuffer.allocate((int) length);
        return Span.of(place);
    }

    /** Called once the message is in. */
    void unpack(io.jbtl.mpi.Status message, Status status) {
        MpjMessageFormat.decode(place, inPlace, buffer);
        MpjMessageFormat.describe(message, place.getLong(0), status);
    }
}
