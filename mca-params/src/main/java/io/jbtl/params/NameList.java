package io.jbtl.params;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * A list of names in order of preference. One leading {@code ^} turns it into the names to leave out. Case is ignored,
 * and an item is a regular expression that must match the whole name; {@code any}, {@code all} and {@code *} match
 * every name, and {@code none} matches no name. Immutable.
 */
public final class NameList {
    private static final int LONGEST = 4096;
    /** The most ways in which an item may match at one place in a name. */
    private static final int MOST_PATHS = 4096;

    private static final Pattern BRANCHING = Pattern.compile("\\\\.|\\(\\??|(?<=[)}])\\{(\\d{1,9})|[)|*+?{]");
    private static final Pattern SEPARATOR = Pattern.compile(",(?![0-9]*})");
    private static final Pattern STRAY = Pattern.compile("[\\s;\"'=#\\p{Cntrl}\\P{ASCII}]");
    private static final Pattern GLOB_STAR = Pattern.compile("(?<![.\\])]|\\\\[a-z])\\*");

    private final boolean excludes;
    private final List<String> items;
    private final List<Pattern> patterns;

    private NameList(boolean excludes, List<String> items) {
        this.excludes = excludes;
        this.items = List.copyOf(items);
        this.patterns = items.stream().map(NameList::compile).toList();
    }

    /** Reads a comma-separated list, or throws {@link IllegalArgumentException} with the reason. */
    public static NameList parse(String text) {
        if (text.length() > LONGEST) {
            throw new IllegalArgumentException("a list may have at most " + LONGEST + " characters");
        }
        String list = Text.strip(text).toLowerCase(Locale.ROOT);
        boolean excludes = list.startsWith("^");
        List<String> items = new ArrayList<>();
        for (String piece : SEPARATOR.split(list.substring(excludes ? 1 : 0), -1)) {
            String item = Text.unquote(piece);
            if (item.startsWith("^")) {
                throw new IllegalArgumentException("^ may stand only once, at the start, where it excludes every item");
            }
            if (STRAY.matcher(item).find()) {
                throw new IllegalArgumentException(Text.quoted(item) + " is not a name; separate names with commas");
            }
            if (!item.isEmpty()) {
                items.add(item);
            }
        }
        // As in Open MPI, an empty list sets no restriction.
        return items.isEmpty() ? new NameList(false, List.of("any")) : new NameList(excludes, items);
    }

    private static Pattern compile(String item) {
        // People write mlx5_* for "every mlx5 adapter"; as a regular expression it would match none.
        String regex = switch (item) {
            case "any", "all" -> ".*";
            case "none" -> "(?!)";
            default -> GLOB_STAR.matcher(item).replaceAll(".*");
        };
        if (paths(regex) > MOST_PATHS) {
            throw new IllegalArgumentException(
                    "the pattern " + Text.quoted(item) + " has too many repetitions and alternatives; simplify it");
        }
        try {
            return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(Text.quoted(item) + " is not a pattern: " + e.getDescription(), e);
        }
    }

    /** Bounds the backtracking that reads no character, which {@link Metered} cannot see. */
    private static double paths(String regex) {
        double paths = 1;
        Deque<Integer> alternatives = new ArrayDeque<>(List.of(1));
        for (Matcher part = BRANCHING.matcher(regex); part.find(); ) {
            switch (part.group().charAt(0)) {
                case '\\' -> {}
                case '(' -> alternatives.push(1);
                case '|' -> alternatives.push(alternatives.pop() + 1);
                case ')' -> paths *= alternatives.size() > 1 ? alternatives.pop() : 1;
                default -> paths *= part.group(1) == null ? 2 : Math.max(2, Integer.parseInt(part.group(1)));
            }
        }
        return paths;
    }

    /**
     * Returns a sentence for each item that matches none of the names, but would if it were read as part of a name, as Open MPI
     * reads it, or without a final full stop.
     */
    public List<String> nearMisses(Collection<String> names) {
        List<String> sentences = new ArrayList<>();
        for (String item : items) {
            if (!matchesAny(item, names)) {
                Stream.of(item.replaceFirst("\\.+$", ""), item + "*", "*" + item + "*")
                        .filter(spelling -> item.matches("[\\w:.-]+") && matchesAny(spelling, names))
                        .findFirst()
                        .ifPresent(spelling -> sentences.add(Text.quoted(item)
                                + " matches nothing, because an item must match a whole name; write " + spelling));
            }
        }
        return sentences;
    }

    /** Returns the items that match none of {@code names}. */
    public List<String> unmatched(Collection<String> names) {
        return items.stream().filter(item -> !matchesAny(item, names)).toList();
    }

    private static boolean matchesAny(String item, Collection<String> names) {
        return names.stream().anyMatch(new NameList(false, List.of(item))::includes);
    }

    /** Whether the list admits the name. */
    public boolean includes(String name) {
        return rankOf(name) >= 0;
    }

    /** The position of the first item that admits the name, lower being better, or -1 if the list leaves it out. */
    public int rankOf(String name) {
        for (int i = 0; i < patterns.size(); i++) {
            if (patterns.get(i).matcher(new Metered(name, items.get(i))).matches()) {
                return excludes ? -1 : i;
            }
        }
        return excludes ? 0 : -1;
    }

    /** Whether an item other than a catch-all asks for the name. */
    public boolean mentions(String name) {
        List<String> specific = items.stream()
                .filter(item -> !List.of("any", "all", "*", ".*").contains(item))
                .toList();
        return !excludes && new NameList(false, specific).includes(name);
    }

    /** Whether the list began with {@code ^}. */
    public boolean isExclusion() {
        return excludes;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof NameList list && excludes == list.excludes && items.equals(list.items);
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return (excludes ? "^" : "") + String.join(",", items);
    }

    /** A name that stops a pattern which backtracks without end. */
    private static final class Metered implements CharSequence {
        private final String name;
        private final String item;
        private int readsLeft = 100_000;

        Metered(String name, String item) {
            this.name = name;
            this.item = item;
        }

        @Override
        public char charAt(int index) {
            if (--readsLeft < 0) {
                throw new ParamException("the pattern " + Text.quoted(item) + " takes too long to match; simplify it");
            }
            return name.charAt(index);
        }

        @Override
        public int length() {
            return name.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return name.subSequence(start, end);
        }

        @Override
        public String toString() {
            return name;
        }
    }
}
