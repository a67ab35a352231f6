package io.jbtl.cli.options;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.cli.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a small file that a launch line names, as editors save it. */
final class TextFile {
    private static final int MAX_BYTES = 1 << 20;

    private TextFile() {}

    /** {@code kind} names the file in errors, as in "host file". */
    static String read(Path file, String kind) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw new UsageException("cannot read the " + kind + " " + file.toAbsolutePath() + ".");
        }
        if (bytes.length > MAX_BYTES) {
            throw new UsageException("the " + kind + " " + file + " is over " + (MAX_BYTES >> 20) + " MiB.");
        }
        boolean wide = bytes.length > 1 && (bytes[0] & 0xfe) == 0xfe && (bytes[1] & 0xfe) == 0xfe;
        return new String(bytes, wide ? UTF_16 : UTF_8).replace("\uFEFF", "");
    }
}
