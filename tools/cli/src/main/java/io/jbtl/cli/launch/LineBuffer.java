package io.jbtl.cli.launch;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Passes one stream of one rank on in whole lines, byte for byte. Any thread may write to it. */
public final class LineBuffer extends OutputStream {
    static final int MAX_LINE = 1 << 20;

    private final JobOutput out;
    private final byte[] tag;
    private final OutputStream copy;

    private byte[] buffer = new byte[256];
    private int held;

    /** {@code tag} starts each line, and may be empty. {@code copy} gets the bytes as they come. */
    public LineBuffer(JobOutput out, String tag, OutputStream copy) {
        this.out = out;
        this.tag = tag.getBytes(StandardCharsets.US_ASCII);
        this.copy = copy;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] chunk, int from, int count) throws IOException {
        copy.write(chunk, from, count);
        int whole = count;
        while (whole > 0 && chunk[from + whole - 1] != '\n') {
            whole--;
        }
        hold(chunk, from, whole);
        if (whole > 0) {
            passOnHeld();
        }
        hold(chunk, from + whole, count - whole);
        if (held > MAX_LINE) {
            passOnHeld();
        }
    }

    private void hold(byte[] chunk, int from, int count) {
        if (held + count > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(held + count, 2 * buffer.length));
        }
        System.arraycopy(chunk, from, buffer, held, count);
        held += count;
    }

    /** Returns the length of the unfinished line. */
    public synchronized int held() {
        return held;
    }

    /** Passes an unfinished line on too, which {@link #flush} does not. */
    public synchronized void passOnHeld() throws IOException {
        int count = held;
        held = 0;
        if (count > 0) {
            out.write(this, tag, buffer, count);
        }
    }
}
