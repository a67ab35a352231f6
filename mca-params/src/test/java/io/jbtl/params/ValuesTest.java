package io.jbtl.params;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
    private static final ValueType<Long> SIZE = Types.size(0, Long.MAX_VALUE);
    private static final ValueType<Duration> TIME = Types.duration(Duration.ZERO, Duration.ofDays(1), null);
    private static final ValueType<Set<SampleParams.Flag>> FLAGS = SampleParams.FLAGS.type();

    @ParameterizedTest
    @CsvSource({
        "8192,8192",
        "8k,8192",
        "8K,8192",
        "8 KB,8192",
        "8kb,8192",
        "8 KiB,8192",
        "0x2000,8192",
        "0X1B,27",
        "0x10k,16384",
        "8192 bytes,8192",
        "+8k,8192",
        "1.5m,1572864",
        "8192.0,8192",
        "2g,2147483648",
        "0,0"
    })
    void readsSizes(String text, long bytes) {
        assertThat(SIZE.parse(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "abc|expected a size",
                "''|expected a size",
                "4kx|unknown unit",
                "4k 4k|expected a size",
                "-1|negative",
                "8,192|ambiguous",
                "8.192|ambiguous",
                "8 192|ambiguous",
                "1,5k|ambiguous",
                "010|octal",
                "0.3k|not a whole number",
                "9223372036854775808|overflows",
                "8388608t|overflows",
                "0xffffffffffffffffff|overflows",
                "1e3|expected a size"
            })
    void refusesWhatItWouldHaveToGuess(String text, String cause) {
        assertThatThrownBy(() -> SIZE.parse(text)).hasMessageContaining(cause);
    }

    @Property(seed = "1", tries = 300)
    void everySpellingOfASizeAgrees(
            @ForAll @LongRange(max = 1 << 20) long count, @ForAll @IntRange(min = 1, max = 3) int power) {
        long bytes = count << (10 * power);
        String letter = "kmg".substring(power - 1, power);
        assertThat(List.of(
                        count + letter,
                        count + " " + "KMG".charAt(power - 1) + "B",
                        "0x" + Long.toHexString(bytes),
                        SIZE.format(bytes),
                        Numbers.withSuffix(bytes)))
                .allSatisfy(text -> assertThat(SIZE.parse(text)).isEqualTo(bytes));
    }

    @Property(seed = "2", tries = 2000)
    void anyTextIsRefusedOrSurvivesBeingPrinted(
            @ForAll
                    @StringLength(max = 7)
                    @Chars({'0', '1', '8', 'x', 'k', 'm', 's', 'b', '.', ',', '-', '^', ' ', '*', '[', '\\', '{', '}'})
                    String text) {
        List.of(SIZE, TIME, FLAGS, Types.BOOLEAN, Types.NAMES, Types.integer(-9, 99))
                .forEach(type -> roundTrip(type, text.strip()));
    }

    private static <T> void roundTrip(ValueType<T> type, String text) {
        T value;
        try {
            value = type.parse(text);
        } catch (IllegalArgumentException e) {
            // Not a NumberFormatException or the like, whose message would not be ours.
            assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class);
            return;
        }
        assertThat(type.parse(type.format(value))).isEqualTo(value);
    }

    @Test
    void readsBooleansAsOpenMpiDoes() {
        assertThat(List.of("true", "T", "Yes", "y", "ENABLED", "on", "1", "2")).allMatch(Types.BOOLEAN::parse);
        assertThat(List.of("false", "F", "No", "n", "disabled", "off", "0")).noneMatch(Types.BOOLEAN::parse);
        assertThatThrownBy(() -> Types.BOOLEAN.parse("maybe")).hasMessageContaining("true or false");
    }

    @Test
    void aDurationNeedsAUnitUnlessOpenMpiGivesItOne() {
        assertThat(TIME.parse("1.5 S")).isEqualTo(Duration.ofMillis(1500));
        assertThat(TIME.format(TIME.parse("120000ms"))).isEqualTo("2min");
        assertThatThrownBy(() -> TIME.parse("30")).hasMessageContaining("ambiguous");
        assertThatThrownBy(() -> TIME.parse("30m")).hasMessageContaining("ambiguous");
        assertThatThrownBy(() -> TIME.parse("25h")).hasMessageContaining("0s to 24h");
        assertThat(Types.duration(Duration.ZERO, Duration.ofDays(1), ChronoUnit.MICROS)
                        .parse("2000"))
                .isEqualTo(Duration.ofMillis(2));
    }

    @Test
    void readsFlagsByNameMaskOrExclusion() {
        assertThat(List.of("send,get-am", "SEND , get_am,", "0x5", "5", "^put"))
                .allSatisfy(text -> assertThat(FLAGS.format(FLAGS.parse(text))).isEqualTo("send,get-am"));
        assertThat(FLAGS.parse("none")).isEmpty();
        assertThatThrownBy(() -> FLAGS.parse("send,putt")).hasMessageContaining("\"putt\"; did you mean put?");
        assertThatThrownBy(() -> FLAGS.parse("")).hasMessageContaining("names no flag");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "any|tcp|0",
                "ALL|tcp|0",
                "mlx5_1|mlx5_10|-1",
                "ud|cuda_copy|-1",
                "posix, TCP|tcp|1",
                "^tcp,sysv|sysv|-1",
                "^tcp|posix|0",
                "mlx5_.*|mlx5_10|0",
                "mlx5_*|mlx5_10|0",
                "mlx5_[0-1]|mlx5_1|0",
                "tcp,any|posix|1",
                "none|tcp|-1",
                "''|tcp|0",
                "mlx5_\\d{1,2}|mlx5_10|0"
            })
    void aPatternMatchesTheWholeName(String list, String name, int rank) {
        assertThat(NameList.parse(list).rankOf(name)).isEqualTo(rank);
    }

    @Test
    void refusesListsThatCannotMeanWhatWasTyped() {
        assertThatThrownBy(() -> NameList.parse("posix,^tcp")).hasMessageContaining("only once");
        assertThatThrownBy(() -> NameList.parse("posix tcp")).hasMessageContaining("commas");
        assertThatThrownBy(() -> NameList.parse("posix;tcp")).hasMessageContaining("commas");
        assertThatThrownBy(() -> NameList.parse("[posix,tcp]")).hasMessageContaining("not a pattern");
        assertThatThrownBy(() -> NameList.parse("(.*.*){30}x").includes("a".repeat(40)))
                .hasMessageContaining("too long to match");
    }
}
