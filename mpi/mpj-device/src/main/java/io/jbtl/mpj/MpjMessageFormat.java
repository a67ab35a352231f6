package io.jbtl.mpj;

import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import mpjbuf.Buffer;
import mpjbuf.BufferException;
import mpjbuf.NIOBuffer;
import mpjbuf.Type;
import mpjdev.Status;
import xdev.XDevException;

/**
 * An MPJ buffer as a message. A buffer has sections of primitives, and perhaps a stream of serialised objects. Numbers
 * are big-endian.
 *
 * <pre>
 * head    | type:1 | tag is negative:1 | unused:2 | count:4 |   the first section's header
 * plain   | head | count primitives |                           so it can go from and into the buffer itself
 * other   | head | the rest of the sections | objects | length of the sections:4 |
 * </pre>
 */
final class MpjMessageFormat {
    static final int HEAD = Buffer.SECTION_OVERHEAD;

    private static final int SIGN = 1;
    private static final byte[] NO_OBJECTS = {};

    private MpjMessageFormat() {}

    /** Returns the room for a buffer's sections, as a view of its own. */
    static ByteBuffer room(Buffer buffer) {
        // MPJ Express leaves its limit wherever the last access put it.
        ByteBuffer all = ((NIOBuffer) buffer.getStaticBuffer()).getBuffer().clear();
        return all.slice(buffer.offset(), all.capacity() - buffer.offset());
    }

    /** Returns a buffer's message: a view if it is plain and longer than {@code copyLimit}, and otherwise an array. */
    static ByteBuffer encode(Buffer buffer, boolean negativeTag, long copyLimit) {
        commit(buffer);
        ByteBuffer sections = room(buffer).limit(buffer.getSize());
        int size = sections.limit();
        byte[] objects = buffer.getDynamicBuffer() == null ? NO_OBJECTS : buffer.getDynamicBuffer();
        boolean plain = objects.length == 0 && size >= HEAD && isPlain(sections.getLong(0), size);
        if (plain && !negativeTag && size > copyLimit) {
            return sections.put(SIGN, (byte) 0);
        }
        int start = Math.max(size, HEAD);
        byte[] bytes = new byte[plain ? size : Math.addExact(start + Integer.BYTES, objects.length)];
        sections.get(0, bytes, 0, size);
        bytes[SIGN] = (byte) (negativeTag ? 1 : 0);
        ByteBuffer message = ByteBuffer.wrap(bytes);
        return plain ? message : message.put(start, objects).putInt(start + objects.length, size);
    }

    private static void commit(Buffer buffer) {
        try {
            if (buffer.isWritable()) {
                buffer.commit();
            }
        } catch (BufferException e) {
            throw new XDevException(e);
        }
    }

    /** Makes {@code buffer} hold a message, which is {@code inPlace} if it was received into the buffer's room. */
    static void decode(ByteBuffer message, boolean inPlace, Buffer buffer) {
        int length = message.limit();
        if (length < HEAD) {
            throw damaged(length);
        }
        int size = length;
        if (!isPlain(message.getLong(0), length)) {
            size = message.getInt(length - Integer.BYTES);
            int start = Math.max(size, HEAD);
            if (size < 0 || start > length - Integer.BYTES) {
                throw damaged(length);
            }
            byte[] objects = new byte[length - Integer.BYTES - start];
            message.get(start, objects);
            buffer.setDynamicBuffer(objects);
        }
        if (!inPlace) {
            ByteBuffer room = room(buffer);
            if (size > room.capacity()) {
                throw new BtlException("a message of " + (int) message.getLong(0) + " elements, in " + size
                        + " bytes, is longer than its receive allows: give the receive a larger count");
            }
            room.put(0, message, 0, size);
        }
        buffer.setSize(size);
    }

    /** Returns the head of a message whose first word the core has read in the machine's byte order. */
    static long head(long firstWord) {
        return ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? firstWord : Long.reverseBytes(firstWord);
    }

    static Status describe(io.jbtl.mpi.Status message, long head, Status status) {
        int code = (int) (head >>> 56);
        if (code > Type.UNDEFINED.getCode()) {
            throw damaged(message.bytes());
        }
        status.srcID = MpjIds.uuid(message.source());
        status.tag = MpjIds.receivedTag(message.tag(), (byte) (head >>> 48) != 0);
        status.type = Type.getType(code);
        status.numEls = (int) head;
        return status;
    }

    private static boolean isPlain(long head, int length) {
        int width = width((int) (head >>> 56));
        return width != 0 && HEAD + (long) width * (int) head == length;
    }

    /** Returns 0 for a type whose elements are in the stream of objects, and for that of an empty datatype. */
    private static int width(int code) {
        if (code == Type.BYTE.getCode() || code == Type.BOOLEAN.getCode()) {
            return Byte.BYTES;
        } else if (code == Type.CHAR.getCode() || code == Type.SHORT.getCode()) {
            return Short.BYTES;
        } else if (code == Type.INT.getCode() || code == Type.FLOAT.getCode()) {
            return Integer.BYTES;
        }
        return code == Type.LONG.getCode() || code == Type.DOUBLE.getCode() ? Long.BYTES : 0;
    }

    private static BtlException damaged(long length) {
        return new BtlException("a message of " + length + " bytes is no MPJ buffer: run every rank with --mpj");
    }
}
