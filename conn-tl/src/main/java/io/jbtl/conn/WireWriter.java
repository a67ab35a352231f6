package io.jbtl.conn;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.BiConsumer;

/** Writes what {@link WireReader} reads. One thread may use it; it copies what it is given. */
public final class WireWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    public WireWriter number(int value) {
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
        return this;
    }

    public WireWriter word(long value) {
        return number((int) (value >>> 32)).number((int) value);
    }

    public WireWriter flag(boolean value) {
        return number(value ? 1 : 0);
    }

    public WireWriter bytes(byte[] value) {
        number(value.length);
        out.writeBytes(value);
        return this;
    }

    public WireWriter text(String value) {
        return bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    public <T> WireWriter list(List<T> items, BiConsumer<T, WireWriter> write) {
        number(items.size());
        items.forEach(item -> write.accept(item, this));
        return this;
    }

    public byte[] toByteArray() {
        return out.toByteArray();
    }
}
