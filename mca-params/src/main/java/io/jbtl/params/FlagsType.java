package io.jbtl.params;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** A set of flags: names, {@code ^} and the names to leave out, or Open MPI's bit mask. */
record FlagsType<E extends Enum<E>>(Class<E> type, ToLongFunction<E> bit) implements ValueType<Set<E>> {
    @Override
    public String describe() {
        return "flags: " + String.join(", ", words());
    }

    @Override
    public Set<E> parse(String text) {
        boolean exclude = text.startsWith("^");
        EnumSet<E> flags = EnumSet.noneOf(type);
        for (String item : text.substring(exclude ? 1 : 0).split(",", -1)) {
            flags.addAll(parseItem(Text.unquote(item).toLowerCase(Locale.ROOT).replace('_', '-')));
        }
        if (text.chars().allMatch(c -> c == ',' || c == '^' || c == ' ')) {
            throw new IllegalArgumentException("it names no flag; write none, all, or some of " + words());
        }
        return Collections.unmodifiableSet(exclude ? EnumSet.complementOf(flags) : flags);
    }

    private Set<E> parseItem(String item) {
        EnumSet<E> flags = EnumSet.allOf(type);
        if (item.isEmpty() || item.equals("none")) {
            flags.clear();
        } else if (Character.isDigit(item.charAt(0))) {
            long mask = Numbers.whole(item, false);
            flags.removeIf(flag -> (bit.applyAsLong(flag) & mask) == 0);
        } else if (!item.equals("all") && !item.equals("any")) {
            flags.removeIf(flag -> !Types.word(flag).equals(item));
            if (flags.isEmpty()) {
                throw new IllegalArgumentException("unknown flag %s; did you mean %s? The flags are %s"
                        .formatted(
                                Text.quoted(item), Text.nearest(item, words()).orElseThrow(), words()));
            }
        }
        return flags;
    }

    @Override
    public String format(Set<E> flags) {
        return flags.isEmpty()
                ? "none"
                : flags.stream().sorted().map(Types::word).collect(Collectors.joining(","));
    }

    @Override
    public boolean isOpenEnded(String text) {
        return text.startsWith("^") || text.equalsIgnoreCase("all") || text.equalsIgnoreCase("any");
    }

    private List<String> words() {
        return EnumSet.allOf(type).stream().map(Types::word).toList();
    }
}
