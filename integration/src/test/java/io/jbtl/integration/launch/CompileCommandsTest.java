package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The JVM passes over a command for a method that does not exist, so a renaming would lose it in silence. */
class CompileCommandsTest {
    @Test
    void everyMethodThatIsNotInlinedExists() throws Exception {
        Path file = Checkout.ROOT.resolve("tools/cli/src/main/resources/io/jbtl/cli/program/compile-commands");
        List<String> patterns = Files.readAllLines(file).stream()
                .filter(line -> line.startsWith("dontinline,"))
                .map(line -> line.substring(line.indexOf(',') + 1))
                .toList();
        assertThat(patterns).isNotEmpty();
        assertThat(Files.readAllLines(file))
                .filteredOn(line -> line.endsWith(",0.8"))
                .map(line -> line.split(",", -1)[1])
                .isEqualTo(patterns);
        for (String pattern : patterns) {
            int dot = pattern.indexOf('.');
            Class<?> type = Class.forName(
                    pattern.substring(0, dot).replace('/', '.'),
                    false,
                    getClass().getClassLoader());
            assertThat(type.getDeclaredMethods())
                    .as(pattern)
                    .anyMatch(method ->
                            method.getName().matches(pattern.substring(dot + 1).replace("*", ".*")));
        }
    }
}
