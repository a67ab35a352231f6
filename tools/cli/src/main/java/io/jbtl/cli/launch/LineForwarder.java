package io.jbtl.cli.launch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;

/** Passes one stream of one rank on in whole lines, byte for byte, on a thread of its own. */
final class LineForwarder {
    static final int MAX_LINE = 1 << 20;
    private static final Duration PROMPT_DELAY = Duration.ofMillis(100);
    private static final Duration DRAIN_STEP = Duration.ofMillis(20);
    private static final int EMPTY_STEPS = 25;

    private final InputStream in;
    private final JobOutput out;
    private final byte[] tag;
    private final boolean showsPrompts;
    private final Thread thread;
    private byte[] buffer = new byte[8192];
    private int held;
    private volatile boolean reading;

    /**
     * @param tag starts each line, and may be empty
     * @param showsPrompts whether an unfinished line is shown once the rank pauses, for a person to answer
     */
    LineForwarder(InputStream in, JobOutput out, String tag, boolean showsPrompts, Consumer<IOException> onFailure) {
        this.in = in;
        this.out = out;
        this.tag = tag.getBytes(StandardCharsets.US_ASCII);
        this.showsPrompts = showsPrompts;
        this.thread = Thread.ofPlatform().daemon().name("jbtl-output").unstarted(() -> {
            try (in) {
                forward();
            } catch (IOException e) {
                onFailure.accept(e);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        });
    }

    void start() {
        thread.start();
    }

    private void forward() throws IOException, InterruptedException {
        byte[] chunk = new byte[1 << 16];
        for (int count = read(chunk); count >= 0; count = read(chunk)) {
            accept(chunk, count);
            if (showsPrompts && holdsBytes() && isPaused()) {
                flush();
            }
        }
        flush();
    }

    private int read(byte[] chunk) throws IOException {
        reading = true;
        int count = in.read(chunk);
        reading = false;
        return count;
    }

    private boolean isPaused() throws IOException, InterruptedException {
        if (in.available() == 0) {
            Thread.sleep(PROMPT_DELAY);
        }
        return in.available() == 0;
    }

    private synchronized void accept(byte[] chunk, int count) throws IOException {
        int whole = count;
        while (whole > 0 && chunk[whole - 1] != '\n') {
            whole--;
        }
        hold(chunk, 0, whole);
        if (whole > 0) {
            flush();
        }
        hold(chunk, whole, count - whole);
        if (held > MAX_LINE) {
            flush();
        }
    }

    private void hold(byte[] chunk, int from, int count) {
        if (held + count > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(held + count, 2 * buffer.length));
        }
        System.arraycopy(chunk, from, buffer, held, count);
        held += count;
    }

    private synchronized boolean holdsBytes() {
        return held > 0;
    }

    private synchronized void flush() throws IOException {
        int count = held;
        held = 0;
        if (count > 0) {
            out.write(this, tag, buffer, count);
        }
    }

    /**
     * Waits, after the rank has ended, until all that it wrote is passed on, however slow our own reader is. A child
     * of the rank may keep the pipe open for ever, so this gives up on a pipe that is often found empty.
     */
    void drain() throws IOException, InterruptedException {
        int empty = 0;
        while (empty < EMPTY_STEPS && !thread.join(DRAIN_STEP)) {
            empty += reading ? 1 : 0;
        }
        flush();
    }
}
