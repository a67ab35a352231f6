package io.jbtl.params;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Users' text: tidied for reading, and made safe for messages. */
final class Text {
    private static final int LONGEST_SHOWN = 120;
    // Word processors and web pages turn straight quotes into these.
    private static final String OPENING_QUOTES = "\"'“‘";
    private static final String CLOSING_QUOTES = "\"'”’";

    private Text() {}

    /** Also strips the invisible characters that come along when a line is copied from a page. */
    static String strip(String text) {
        return plainSpaces(text).strip();
    }

    static String plainSpaces(String text) {
        return text.replace('\u00a0', ' ')
                .replace('\u202f', ' ')
                .replace("\ufeff", "")
                .replace("\u200b", "");
    }

    static String unquote(String text) {
        String bare = strip(text);
        int quote = bare.length() < 2 ? -1 : OPENING_QUOTES.indexOf(bare.charAt(0));
        boolean quoted = quote >= 0 && bare.indexOf(CLOSING_QUOTES.charAt(quote), 1) == bare.length() - 1;
        return quoted ? bare.substring(1, bare.length() - 1).strip() : bare;
    }

    static String quoted(String text) {
        return '"' + shown(text) + '"';
    }

    /** Short, and on one line with no control characters, whatever the text holds. */
    static String shown(String text) {
        StringBuilder shown = new StringBuilder();
        text.codePoints().limit(LONGEST_SHOWN).forEach(c -> {
            if (Character.isISOControl(c)) {
                shown.append("\\x%02x".formatted(c));
            } else {
                shown.appendCodePoint(c);
            }
        });
        return text.codePointCount(0, text.length()) > LONGEST_SHOWN ? shown + "..." : shown.toString();
    }

    static Optional<String> nearest(String word, Collection<String> candidates) {
        String start = word.substring(0, Math.min(word.length(), LONGEST_SHOWN));
        return candidates.stream().min(Comparator.comparingInt(candidate -> distance(start, candidate)));
    }

    /** Levenshtein's. */
    static int distance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < b.length(); j++) {
                int replaced = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[b.length()];
    }
}
