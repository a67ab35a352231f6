package io.jbtl.params;

import io.jbtl.params.service.EditDistance;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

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
        return candidates.stream().min(Comparator.comparingInt(candidate -> EditDistance.between(start, candidate)));
    }
}
