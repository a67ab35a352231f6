package io.jbtl.params;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The built-in value types. */
final class Types {
    static final ValueType<Boolean> BOOLEAN = new Simple<>("boolean", Types::parseBoolean, String::valueOf);
    static final ValueType<NameList> NAMES = new Simple<>("list of names", NameList::parse, NameList::toString);

    private static final String A_DURATION = "a duration such as 500ms or 30s (ns, us, ms, s, min, h)";
    private static final List<TimeUnit> TIME_UNITS = List.of(
            new TimeUnit(ChronoUnit.HOURS, List.of("h", "hour", "hours")),
            new TimeUnit(ChronoUnit.MINUTES, List.of("min", "minute", "minutes")),
            new TimeUnit(ChronoUnit.SECONDS, List.of("s", "sec", "secs", "second", "seconds")),
            new TimeUnit(ChronoUnit.MILLIS, List.of("ms", "msec", "millis", "millisecond", "milliseconds")),
            new TimeUnit(ChronoUnit.MICROS, List.of("us", "µs", "μs", "usec", "micros", "microsecond", "microseconds")),
            new TimeUnit(ChronoUnit.NANOS, List.of("ns", "nsec", "nanos", "nanosecond", "nanoseconds")));

    private Types() {}

    private record TimeUnit(ChronoUnit unit, List<String> names) {
        long nanos() {
            return unit.getDuration().toNanos();
        }
    }

    private record Simple<T>(String describe, Function<String, T> reader, Function<T, String> writer)
            implements ValueType<T> {
        @Override
        public T parse(String text) {
            return reader.apply(text);
        }

        @Override
        public String format(T value) {
            return writer.apply(value);
        }
    }

    static ValueType<Integer> integer(int min, int max) {
        String range = max == Integer.MAX_VALUE ? min + " or more" : min + " to " + max;
        String limits = min + " to " + max;
        return new Simple<>(
                "integer, " + range,
                text -> within(Numbers.whole(text, false), (long) min, (long) max, limits)
                        .intValue(),
                String::valueOf);
    }

    static ValueType<Long> size(long min, long max) {
        String range =
                Numbers.withSuffix(min) + (max == Long.MAX_VALUE ? " or more" : " to " + Numbers.withSuffix(max));
        return new Simple<>(
                "size, " + range, text -> within(Numbers.whole(text, true), min, max, range), String::valueOf);
    }

    static ValueType<Duration> duration(Duration min, Duration max, @Nullable ChronoUnit plainUnit) {
        String range = formatDuration(min) + " to " + formatDuration(max);
        return new Simple<>(
                "duration, " + range,
                text -> within(parseDuration(text, plainUnit), min, max, range),
                Types::formatDuration);
    }

    static <E extends Enum<E>> ValueType<E> choice(Class<E> type) {
        List<E> choices = Arrays.asList(type.getEnumConstants());
        String words = choices.stream().map(Types::word).collect(Collectors.joining(", "));
        return new Simple<>(
                "one of " + words,
                text -> choices.stream()
                        .filter(choice -> word(choice).equalsIgnoreCase(text.replace('_', '-')))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("expected one of " + words)),
                Types::word);
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static <T extends Comparable<T>> T within(T value, T min, T max, String range) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new IllegalArgumentException("it is out of range; expected " + range);
        }
        return value;
    }

    private static boolean parseBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "enabled", "on" -> true;
            case "false", "f", "no", "n", "disabled", "off" -> false;
            default -> {
                try {
                    yield within(Numbers.whole(text, false), 0L, Long.MAX_VALUE, "0 or more") != 0;
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(
                            "expected true or false (or yes, no, enabled, disabled, 1, 0)", e);
                }
            }
        };
    }

    private static Duration parseDuration(String text, @Nullable ChronoUnit plainUnit) {
        Numbers.Quantity quantity = Numbers.quantity(text, A_DURATION);
        boolean plain = quantity.unit().isEmpty();
        if (plain && quantity.amount().signum() == 0) {
            return Duration.ZERO;
        }
        for (TimeUnit unit : TIME_UNITS) {
            if (plain ? unit.unit() == plainUnit : unit.names().contains(quantity.unit())) {
                return Duration.ofNanos(Numbers.exact(quantity.amount(), unit.nanos(), "nanoseconds"));
            }
        }
        // "m" is minutes in HOCON, a million in Open MPI and half of "ms".
        String cause = plain || quantity.unit().equals("m") ? "it is ambiguous without a clear unit" : "unknown unit";
        throw new IllegalArgumentException(cause + "; expected " + A_DURATION);
    }

    private static String formatDuration(Duration duration) {
        long nanos = duration.toNanos();
        TimeUnit unit = TIME_UNITS.stream()
                .filter(candidate -> nanos % candidate.nanos() == 0)
                .findFirst()
                .orElseThrow();
        return nanos == 0 ? "0s" : nanos / unit.nanos() + unit.names().getFirst();
    }
}
