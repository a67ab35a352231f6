package io.jbtl.conn;

import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Reads a peer's bytes: big-endian numbers, and blocks and lists behind their lengths. Whatever is wrong with them
 * throws {@link BtlException}, and nothing is allocated beyond their own size. One thread may use it.
 */
public final class WireReader {
    /** The most items of a list, and so a bound on every index into one. */
    public static final int MAX_ITEMS = 255;

    private static final int MAX_BLOCK = 1024;

    private final ByteBuffer in;
    private final String what;

    /** {@code what} names the bytes in errors. */
    public WireReader(byte[] bytes, String what) {
        this.in = ByteBuffer.wrap(bytes);
        this.what = what;
    }

    public int number(int least, int most) {
        need(Integer.BYTES);
        int value = in.getInt();
        if (value < least || value > most) {
            throw damaged("a number in it, " + value + ", is outside " + least + " to " + most);
        }
        return value;
    }

    public long word() {
        need(Long.BYTES);
        return in.getLong();
    }

    public boolean flag() {
        return number(0, 1) == 1;
    }

    public byte[] bytes() {
        int length = number(0, MAX_BLOCK);
        need(length);
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    public String text() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    public <T> List<T> list(Function<WireReader, T> read) {
        List<T> items = new ArrayList<>();
        for (int left = number(0, MAX_ITEMS); left > 0; left--) {
            items.add(read.apply(this));
        }
        return List.copyOf(items);
    }

    /** Checks that nothing is left. */
    public void end() {
        if (in.hasRemaining()) {
            throw damaged(in.remaining() + " bytes follow its end");
        }
    }

    private void need(int bytes) {
        if (in.remaining() < bytes) {
            throw damaged("it ends early");
        }
    }

    public BtlException damaged(String why) {
        return new BtlException(what + " is damaged: " + why);
    }
}
