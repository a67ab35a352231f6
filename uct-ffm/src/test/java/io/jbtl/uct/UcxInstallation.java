package io.jbtl.uct;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The two installations of UCX under test. A process can load only one, so each gets JVMs of its own. */
enum UcxInstallation {
    SYSTEM,
    RECENT;

    record Output(int status, String out, String err) {}

    /** The prefix, or the empty string for the system's. */
    String home() {
        if (this == SYSTEM) {
            return "";
        }
        String home = System.getenv("JBTL_TEST_UCX_HOME");
        assumeTrue(home != null, "JBTL_TEST_UCX_HOME does not name a second UCX; scripts/test sets it");
        return home;
    }

    static Output java(Path directory, Map<String, String> environment, Class<?> main, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        return run(directory, environment, command);
    }

    static Output run(Path directory, Map<String, String> environment, List<String> command)
            throws IOException, InterruptedException {
        Path out = directory.resolve("out");
        Path err = directory.resolve("err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        boolean ended = process.waitFor(60, TimeUnit.SECONDS);
        process.destroyForcibly();
        assertThat(ended).as("ended in time, after:%n%s", Files.readString(out)).isTrue();
        return new Output(process.exitValue(), Files.readString(out), Files.readString(err));
    }
}
