package io.jbtl.params;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Reads a parameter file in the format that its name gives. */
final class ParamFile {
    static final int MAX_BYTES = 1 << 20;

    private ParamFile() {}

    static List<Assignment> read(Path file, Source source) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (name.endsWith(".hocon")) {
            return HoconFormat.read(file, source);
        }
        String text = text(file, source);
        return name.endsWith(".properties") ? PropertiesFormat.parse(text, source) : OpenMpiFormat.parse(text, source);
    }

    /** Names and values are ASCII, so bytes that are not UTF-8 can stand only in comments, where they do no harm. */
    static String text(Path file, Source source) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new ParamException("cannot read " + source + ": there is no such file", e);
        } catch (AccessDeniedException e) {
            throw new ParamException("cannot read " + source + ": permission denied", e);
        } catch (IOException e) {
            throw new ParamException("cannot read " + source + ": " + e.getMessage(), e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new ParamException(source + " is too large: a parameter file may have at most 1 MiB");
        }
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\0') >= 0) {
            throw new ParamException(source + " holds NUL bytes, so it is UTF-16 or not text; save it as UTF-8");
        }
        return Text.plainSpaces(text).replace("\r\n", "\n").replace('\r', '\n');
    }

    /** No value holds a {@code #}, so one that follows a space starts a comment. */
    static String withoutComment(String line) {
        for (int i = line.indexOf('#'); i >= 0; i = line.indexOf('#', i + 1)) {
            if (i == 0 || Character.isWhitespace(line.charAt(i - 1))) {
                return line.substring(0, i);
            }
        }
        return line;
    }
}
