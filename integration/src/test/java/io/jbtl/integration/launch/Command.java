package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A command as a user would type it, with its output kept in files under a test's folder. */
final class Command {
    static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");
    static final String TEST_CLASSES =
            Checkout.ROOT.resolve("integration/target/test-classes").toString();

    record Result(int status, String out, String err) {
        String succeeded() {
            assertThat(status).as("status of %s", this).isZero();
            return out;
        }

        String failed(int expected) {
            assertThat(status).as("status of %s", this).isEqualTo(expected);
            return err;
        }
    }

    private final ProcessBuilder builder = new ProcessBuilder();
    private final Path in;
    private final Path out;
    private final Path err;
    private Duration limit = Duration.ofMinutes(4);
    private Process process;

    /** A word that is a list stands for its items. */
    Command(Path folder, Object... words) throws IOException {
        Path streams = Files.createTempDirectory(folder, "streams");
        in = Files.createFile(streams.resolve("in"));
        out = streams.resolve("out");
        err = streams.resolve("err");
        builder.command(flatten(List.of(words)).toList()).directory(folder.toFile());
        builder.redirectInput(in.toFile()).redirectOutput(out.toFile()).redirectError(err.toFile());
    }

    private static Stream<String> flatten(Object word) {
        return word instanceof List<?> list ? list.stream().flatMap(Command::flatten) : Stream.of(word.toString());
    }

    /** The checkout's command, with the tests' programs on the class path. */
    static List<Object> jbtl() {
        List<String> variables = Checkout.environment().entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
        return List.of("env", variables, Checkout.SCRIPT);
    }

    Command env(String name, Object value) {
        builder.environment().put(name, value.toString());
        return this;
    }

    Command input(String text) throws IOException {
        Files.writeString(in, text);
        return this;
    }

    /** Allows time for Maven, though less than a {@link Probe} that is not ended sleeps. */
    Command mayBuild() {
        limit = Duration.ofMinutes(8);
        return this;
    }

    Command start() throws IOException {
        process = builder.start();
        return this;
    }

    long pid() {
        return process.pid();
    }

    List<String> linesSoFar() throws IOException {
        return Files.readAllLines(out);
    }

    String errorsSoFar() throws IOException {
        return Files.readString(err);
    }

    Result run() throws IOException, InterruptedException {
        return start().finish();
    }

    Result finish() throws IOException, InterruptedException {
        boolean ended = process.waitFor(limit);
        kill();
        var result = new Result(process.waitFor(), Files.readString(out), Files.readString(err));
        assertThat(ended)
                .as("%s ends within %s: %s", builder.command(), limit, result)
                .isTrue();
        return result;
    }

    void kill() {
        if (process != null && process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    /** Each rank of examples/Hello.java checks what it receives, so it is left to see that there were two. */
    static void assertHello(Result result) {
        assertThat(result.succeeded()).containsIgnoringCase("rank 0 of 2").containsIgnoringCase("rank 1 of 2");
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        for (int i = 0; i < 12_000 && !condition.call(); i++) {
            Thread.sleep(20);
        }
        assertThat(condition.call()).as(what).isTrue();
    }
}
