package io.jbtl.cli.options;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the file of {@code java @file}, by the rules of {@code java}. */
public final class ArgumentFile {
    /** A comment; or a word, whose parts may be in either kind of quotes. A line's end closes a quote too. */
    private static final Pattern WORD =
            Pattern.compile("#[^\\r\\n]*+|(?:[^\\s\"']++|" + quoted('"') + "|" + quoted('\'') + ")++");

    private static final Pattern QUOTED = Pattern.compile(quoted('"') + "|" + quoted('\''));

    /** Within quotes, a backslash joins the next line, or escapes a character. */
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:[\\r\\n]\\s*|(.))");

    private ArgumentFile() {}

    private static String quoted(char quote) {
        return quote + "((?:[^\\\\\\r\\n" + quote + "]++|\\\\[\\r\\n]\\s*+|\\\\.)*+)" + quote + "?";
    }

    public static List<String> read(Path file) {
        List<String> words = new ArrayList<>();
        for (Matcher word = WORD.matcher(TextFile.read(file, "file of arguments")); word.find(); ) {
            if (!word.group().startsWith("#")) {
                words.add(QUOTED.matcher(word.group())
                        .replaceAll(part ->
                                Matcher.quoteReplacement(unescaped(part.group(part.group(1) != null ? 1 : 2)))));
            }
        }
        return words;
    }

    private static String unescaped(String text) {
        return ESCAPE.matcher(text).replaceAll(escape -> {
            String letter = escape.group(1) == null ? "" : escape.group(1);
            return Matcher.quoteReplacement(letter.matches("[nrtf]") ? ("\\" + letter).translateEscapes() : letter);
        });
    }
}
