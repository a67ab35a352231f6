package io.jbtl.cli.info;

import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A value from a JSON file that is not trusted. A wrong shape throws {@link IllegalArgumentException} with the path.
 */
record JsonNode(String path, @Nullable Object value) {
    private static final int LONGEST_TEXT = 1000;
    private static final BigDecimal UNSIGNED_MAX = BigDecimal.TWO.pow(Long.SIZE);

    static String printable(String text) {
        return text.substring(0, Math.min(text.length(), LONGEST_TEXT)).replaceAll("\\p{Cc}", " ");
    }

    JsonNode get(String key) {
        if (value instanceof Map<?, ?> fields) {
            return new JsonNode(path.isEmpty() ? key : path + "." + key, fields.get(key));
        }
        throw expected("an object");
    }

    boolean isNull() {
        return value == null;
    }

    String text() {
        if (value instanceof String text) {
            return printable(text);
        }
        throw expected("a string");
    }

    /** It becomes part of a parameter's name, and of lines in a properties file. */
    String name() {
        if (value instanceof String name && name.matches("[\\w.+@:/-]{1,64}")) {
            return name;
        }
        throw expected("a name of at most 64 letters, digits and _.+@:/-");
    }

    long count(long max) {
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            BigDecimal exact = new BigDecimal(number.toString());
            // Tools that hold numbers as doubles, such as jq, round "unlimited" up.
            BigDecimal most = max == Long.MAX_VALUE ? UNSIGNED_MAX : BigDecimal.valueOf(max);
            if (exact.signum() >= 0
                    && exact.compareTo(most) <= 0
                    && exact.stripTrailingZeros().scale() <= 0) {
                return exact.min(BigDecimal.valueOf(max)).longValue();
            }
        }
        throw expected("a whole number from 0 to " + max);
    }

    <T> List<T> list(int most, Function<JsonNode, T> element) {
        if (value instanceof List<?> items && items.size() <= most) {
            return IntStream.range(0, items.size())
                    .mapToObj(i -> element.apply(new JsonNode(path + "[" + i + "]", items.get(i))))
                    .toList();
        }
        throw expected("a list of at most " + most);
    }

    <E extends Enum<E>> E constant(Class<E> type) {
        Set<E> all = EnumSet.allOf(type);
        return all.stream()
                .filter(constant -> InfoReport.word(constant).equals(value))
                .findFirst()
                .orElseThrow(() ->
                        expected("one of " + all.stream().map(InfoReport::word).toList()));
    }

    <E extends Enum<E>> Set<E> constants(Class<E> type) {
        return Set.copyOf(list(Long.SIZE, item -> item.constant(type)));
    }

    private IllegalArgumentException expected(String what) {
        return new IllegalArgumentException((path.isEmpty() ? "the top level" : path)
                + (value == null ? " is missing, and" : "") + " must be " + what);
    }
}
