package io.jbtl.cli.options;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a line means, before any process starts. The module integration compares the placements with Open MPI's own. */
class LaunchLineTest {
    @TempDir
    Path folder;

    private static LaunchLine parse(String line) {
        return LaunchLine.parse("run", List.of(line.split(" ", -1)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -np 1 A x : -np 3 B y         | [A [x] null, B [y] null]
            -cp c -n 1 A : -x V=1 -n2 B : | [A [] c, B [:] c]
            -n 1 A : B : -v : -n x        | [A [:, B, :, -v, :, -n, x] null]
            -n 1 A : -n 1 java -cp d B    | [A [] null, B [] d]
            -np 2 -class A -class         | [A [-class] null]
            """)
    void aColonBeforeACountStartsAProgram(String line, String programs) {
        assertThat(parse(line).programs().stream()
                        .map(each -> each.main() + " " + each.arguments() + " " + each.last(LaunchOption.CLASS_PATH))
                        .toList())
                .hasToString(programs);
    }

    @Test
    void aFileOfArgumentsIsReadAsJavaReadsIt() throws IOException {
        Path file = Files.writeString(folder.resolve("args"), """
                \uFEFF# a comment\r
                -cp "my classes:\\\r
                    C:\\\\lib" # another\r
                Main 'it"s' a\\b ""\r
                """);
        LaunchLine line = parse("-n 2 java @" + file + " @mine");
        assertThat(line.last(LaunchOption.CLASS_PATH)).isEqualTo("my classes:C:\\lib");
        assertThat(line.arguments()).containsExactly("it\"s", "a\\b", "", "@mine");
        Files.writeString(file, "@" + file);
        assertThatThrownBy(() -> parse("@" + file)).hasMessageContaining("itself");
    }

    private String machines(String options) throws IOException {
        Path file = Files.writeString(
                folder.resolve("hosts"), "a slots=0\r\n b\t# four cores\r\n\r\nc:1 max_slots=1", UTF_16);
        LaunchLine line = parse(options.replace("FILE", file.toString()) + " Main");
        return String.join(
                "",
                Placement.of(line, Allocation.of(Map.of()), () -> 4).getFirst().machines(false));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --hostfile FILE                                | bbbbc
            -f FILE                                        | bc
            --hostfile FILE --host c,d:2                   | cdd
            --host a,b -n 5                                | ababa
            --host a,b -N 2                                | aabb
            --host a:2,b:3,c:1 -n 10 --oversubscribe       | aaaabbbbcc
            --host a:2,b:3,c:1 --map-by node               | abcabb
            """)
    void ranksGetTheirMachines(String options, String machines) throws IOException {
        assertThat(machines(options)).isEqualTo(machines);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --hostfile FILE -n 9 --oversubscribe | max_slots
            -n 1 A : --oversubscrib -n 1    | --oversubscribe
            --host a:0                      | 0 slots
            --host a:2,b:1 -N 2             | too few slots
            --host a:2,b:2 -N 1 -n 3        | do not fit
            --host a:1 -n 2                 | --oversubscribe
            --host a:99999,a:99999,b:99999  | the limit
            """)
    void whatCannotBePlacedIsRefused(String options, String message) {
        assertThatThrownBy(() -> machines(options)).hasMessageContaining(message);
    }
}
