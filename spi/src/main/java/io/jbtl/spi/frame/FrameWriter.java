package io.jbtl.spi.frame;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.BiConsumer;

/** Writes the fields that a {@link FrameReader} reads. One thread may use it; it copies what it is given. */
public final class FrameWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    FrameWriter() {}

    /** Writes four bytes. */
    public FrameWriter number(int value) {
        for (int shift = 24; shift >= 0; shift -= 8) {
            out.write(value >>> shift);
        }
        return this;
    }

    /** Writes eight bytes. */
    public FrameWriter word(long value) {
        return number((int) (value >>> 32)).number((int) value);
    }

    public FrameWriter flag(boolean value) {
        return number(value ? 1 : 0);
    }

    /** Writes a length and that many bytes. */
    public FrameWriter bytes(byte[] value) {
        number(value.length);
        out.writeBytes(value);
        return this;
    }

    public FrameWriter text(String value) {
        return bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    /** Writes a list's count and then its items, with a function that writes one. */
    public <T> FrameWriter list(List<T> items, BiConsumer<T, FrameWriter> item) {
        number(items.size());
        for (T each : items) {
            item.accept(each, this);
        }
        return this;
    }

    /** Appends the checksum and returns the frame. */
    public byte[] finish() {
        return number(FrameFormat.checksum(out.toByteArray(), out.size())).out.toByteArray();
    }
}
