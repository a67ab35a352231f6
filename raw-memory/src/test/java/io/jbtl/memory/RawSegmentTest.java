package io.jbtl.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A JVM has one body for life, so each gets a JVM of its own. Compact headers move the arrays' elements. */
class RawSegmentTest {
    private static final String EXPORT = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED";

    @ParameterizedTest
    @CsvSource({"false, -", "true, -", "true, +"})
    void eachBodyAgreesWithTheModel(boolean exported, String compact, @TempDir Path folder) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:" + compact + "UseCompactObjectHeaders",
                "--illegal-native-access=deny",
                "-cp",
                System.getProperty("java.class.path")));
        if (exported) {
            command.add(EXPORT);
        }
        command.add(RawSegmentChecks.class.getName());
        Path log = folder.resolve("log");
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(child.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            child.destroyForcibly();
        }
        assertThat(Files.readString(log)).endsWith("passed, raw " + exported + "\n");
    }
}
