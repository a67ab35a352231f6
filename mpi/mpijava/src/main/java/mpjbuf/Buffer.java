package mpjbuf;

import java.util.Arrays;

/**
 * Bytes for {@code Pack}, {@code Unpack} and messages of {@code MPI.PACKED}. It grows as they need. One thread at a time
 * may use it, and none while a request does.
 */
public class Buffer {
    private final RawBuffer raw;
    private byte[] bytes;

    /** Makes a buffer with room for {@code capacity} bytes. */
    public Buffer(int capacity) {
        this(BufferFactory.create(capacity), 0, capacity);
    }

    /** Makes a buffer with room for {@code capacity} bytes. The offset is not used. */
    public Buffer(RawBuffer raw, int offset, int capacity) {
        this.raw = raw;
        this.bytes = new byte[capacity];
    }

    /** Returns what it was made with. */
    public RawBuffer getStaticBuffer() {
        return raw;
    }

    /** Returns how many bytes it has room for now. */
    public int getCapacity() {
        return bytes.length;
    }

    /** Returns the buffer's own array, after growing it to at least {@code length} bytes. */
    public byte[] array(int length) {
        if (length > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length, 2 * bytes.length));
        }
        return bytes;
    }

    /** Does nothing: each {@code Pack} says where it writes. */
    public void clear() {}

    /** Does nothing: the bytes can always be read. */
    public void commit() {}

    /** Does nothing: the collector frees the memory. */
    public void free() {}
}
