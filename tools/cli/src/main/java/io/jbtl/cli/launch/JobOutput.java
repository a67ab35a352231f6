package io.jbtl.cli.launch;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** One of the launcher's two streams, which many ranks write to. No line holds the bytes of two writers. */
final class JobOutput {
    private final OutputStream stream;
    private final Object lock;
    private @Nullable Object inMidLine;

    /** Standard output and standard error share {@code lock}, because they often are one pipe. */
    JobOutput(OutputStream stream, Object lock) {
        this.stream = stream;
        this.lock = lock;
    }

    void write(Object writer, byte[] bytes, int length) throws IOException {
        synchronized (lock) {
            if (inMidLine != null && !inMidLine.equals(writer)) {
                stream.write('\n');
            }
            stream.write(bytes, 0, length);
            stream.flush();
            inMidLine = bytes[length - 1] == '\n' ? null : writer;
        }
    }

    void report(String message) throws IOException {
        byte[] line = ("jbtl: " + message + "\n").getBytes(Charset.defaultCharset());
        write(this, line, line.length);
    }
}
