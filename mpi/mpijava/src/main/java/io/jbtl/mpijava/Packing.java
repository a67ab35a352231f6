package io.jbtl.mpijava;

import io.jbtl.mpi.Datatype;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.internal.CallScratch;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** {@code Pack} and {@code Unpack}. Primitives are packed as they travel, and objects as a length and a message. */
public final class Packing {
    private Packing() {}

    /** Returns the position after the data. {@code packed} is a byte[] or an {@link mpjbuf.Buffer}. */
    public static int pack(
            @Nullable Object buffer, int offset, int count, ItemType type, @Nullable Object packed, int position) {
        if (!type.holdsObjects) {
            return copy(buffer, offset, count, type, packed, position, true);
        }
        byte[] message = ObjectItems.of(type, "in", buffer, offset, count).toBytes();
        ByteBuffer.wrap(bytes(packed, position, Integer.BYTES + (long) message.length, true))
                .position(position)
                .putInt(message.length)
                .put(message);
        return position + Integer.BYTES + message.length;
    }

    /** Returns the position after the data. */
    public static int unpack(
            @Nullable Object packed, int position, @Nullable Object buffer, int offset, int count, ItemType type) {
        if (!type.holdsObjects) {
            return copy(buffer, offset, count, type, packed, position, false);
        }
        ObjectItems items = ObjectItems.of(type, "out", buffer, offset, count);
        int length =
                ByteBuffer.wrap(bytes(packed, position, Integer.BYTES, false)).getInt(position);
        int start = position + Integer.BYTES;
        items.deserialize(Span.of(bytes(packed, start, length, false), start, length));
        return start + length;
    }

    private static int copy(
            @Nullable Object buffer,
            int offset,
            int count,
            ItemType type,
            @Nullable Object packed,
            int position,
            boolean packing) {
        CallScratch scratch = CallScratch.get();
        try {
            Span items = type.span(scratch.send, packing ? "in" : "out", buffer, offset, count);
            Span bytes = scratch.receive.wrap(
                    bytes(packed, position, items.bytes(), packing), position, items.bytes(), Datatype.BYTE);
            (packing ? items : bytes).copyTo(packing ? bytes : items);
            return position + (int) items.bytes();
        } finally {
            scratch.clear();
        }
    }

    private static byte[] bytes(@Nullable Object packed, int position, long length, boolean growing) {
        Object array = packed instanceof mpjbuf.Buffer buffer
                ? buffer.array(growing ? Math.toIntExact(position + length) : 0)
                : packed;
        if (!(array instanceof byte[] bytes)) {
            throw new IllegalArgumentException("the packed buffer is null");
        } else if (position < 0 || length < 0 || position + length > bytes.length) {
            throw new IllegalArgumentException(
                    length + " bytes at position " + position + " are outside a packed buffer of " + bytes.length);
        } else {
            return bytes;
        }
    }
}
