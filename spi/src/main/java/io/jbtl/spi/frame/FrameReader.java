package io.jbtl.spi.frame;

import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Reads the fields of a frame from a peer. Whatever is wrong with them throws {@link BtlException}, and nothing larger
 * than the frame is allocated. One thread may use it.
 */
public final class FrameReader {
    private final FrameFormat format;
    private final int rank;
    private final ByteBuffer in;

    FrameReader(FrameFormat format, int rank, ByteBuffer in) {
        this.format = format;
        this.rank = rank;
        this.in = in;
    }

    /** Reads any four bytes. */
    public int number() {
        need(Integer.BYTES);
        return in.getInt();
    }

    /** Reads a number that must lie between two bounds, both included. */
    public int number(int least, int most) {
        int value = number();
        if (value < least || value > most) {
            throw damaged("a number in it, " + value + ", is outside " + least + " to " + most);
        }
        return value;
    }

    /** Reads the count of a list or a block, which cannot exceed the bytes that are left. */
    public int count() {
        int count = number();
        if (count < 0 || count > in.remaining()) {
            throw damaged("a length in it runs past its end");
        }
        return count;
    }

    public long word() {
        need(Long.BYTES);
        return in.getLong();
    }

    public boolean flag() {
        return number(0, 1) == 1;
    }

    public byte[] bytes() {
        byte[] bytes = new byte[count()];
        in.get(bytes);
        return bytes;
    }

    public String text() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    /** Reads a list, with a function that reads one item. */
    public <T> List<T> list(Function<FrameReader, T> item) {
        List<T> items = new ArrayList<>();
        for (int left = count(); left > 0; left--) {
            items.add(item.apply(this));
        }
        return List.copyOf(items);
    }

    /** Checks that nothing is left. */
    public void end() {
        if (in.hasRemaining()) {
            throw damaged(in.remaining() + " bytes follow its end");
        }
    }

    /** Returns the error for a field that the caller finds wrong. */
    public BtlException damaged(String why) {
        return format.damaged(rank, why);
    }

    private void need(int bytes) {
        if (in.remaining() < bytes) {
            throw damaged("it ends early");
        }
    }
}
