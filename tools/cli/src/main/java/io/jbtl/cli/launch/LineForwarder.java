package io.jbtl.cli.launch;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Passes one stream of one rank on in whole lines, byte for byte, on a thread of its own. */
final class LineForwarder {
    private static final Duration PROMPT_DELAY = Duration.ofMillis(100);
    private static final Duration DRAIN_STEP = Duration.ofMillis(20);

    /** Together they take a second, which must stay below the time that {@link JobWatch} leaves for output. */
    private static final int EMPTY_STEPS = 50;

    private final InputStream in;
    private final LineBuffer lines;
    private final boolean showsPrompts;
    private final Thread thread;

    private volatile boolean reading;

    /** How often {@link #drain} has found the thread waiting for input. */
    private int emptySteps;

    /** With {@code showsPrompts}, an unfinished line is shown once the rank pauses, for a person to answer. */
    LineForwarder(InputStream in, LineBuffer lines, boolean showsPrompts, Consumer<IOException> onFailure) {
        this.in = in;
        this.lines = lines;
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
            lines.write(chunk, 0, count);
            if (showsPrompts && lines.held() > 0 && isPaused()) {
                lines.passOnHeld();
            }
        }
        lines.passOnHeld();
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

    /**
     * Waits, after the ranks have ended, until all that they wrote is passed on, however slow our own reader is. A child
     * of a rank may keep its pipe open for ever, so this gives up on a pipe that is often found empty.
     */
    static void drain(List<LineForwarder> forwarders) throws IOException, InterruptedException {
        for (LineForwarder forwarder : forwarders) {
            while (forwarder.emptySteps < EMPTY_STEPS && !forwarder.thread.join(DRAIN_STEP)) {
                for (LineForwarder each : forwarders) {
                    each.emptySteps += each.reading ? 1 : 0;
                }
            }
            forwarder.lines.passOnHeld();
        }
    }
}
