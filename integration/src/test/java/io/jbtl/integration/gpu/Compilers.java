package io.jbtl.integration.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.integration.harness.Checkout;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The C and CUDA compilers, with {@code jbtl_device.h} on their paths. */
final class Compilers {
    private static final String INCLUDE = "-I" + Checkout.ROOT.resolve("gpu/src/main/include");
    private static final Path SOURCES = Checkout.ROOT.resolve("integration/src/test/resources/io/jbtl/integration/gpu");

    private Compilers() {}

    static Path toolkit() {
        String home = System.getenv("JBTL_TEST_CUDA_HOME");
        assumeTrue(home != null, "JBTL_TEST_CUDA_HOME names no CUDA toolkit; scripts/test sets it");
        return Path.of(home);
    }

    /** Returns the option that finds cuda.h. */
    static String cudaHeaders() throws IOException {
        try (var files = Files.find(toolkit(), 4, (file, _) -> file.endsWith("cuda.h"), FileVisitOption.FOLLOW_LINKS)) {
            return "-isystem" + files.findFirst().orElseThrow().getParent();
        }
    }

    /** Compiles one of the tests' sources, or any file by its whole path, as strict C11, and returns the library. */
    static String library(Path folder, String source, String... options) throws IOException, InterruptedException {
        String library = folder.resolve(Path.of(source).getFileName() + ".so").toString();
        run(Stream.concat(
                        Stream.of(
                                "cc",
                                "-std=c11",
                                "-O2",
                                "-Wall",
                                "-Wextra",
                                "-pedantic",
                                "-Werror",
                                "-shared",
                                "-fPIC",
                                "-pthread",
                                INCLUDE,
                                "-o",
                                library,
                                SOURCES.resolve(source).toString()),
                        Stream.of(options))
                .toList());
        return library;
    }

    static void nvcc(String... words) throws IOException, InterruptedException {
        run(Stream.concat(
                        Stream.of(toolkit() + "/bin/nvcc", "-ccbin", "g++", "-Werror", "all-warnings", INCLUDE),
                        Stream.of(words))
                .toList());
    }

    private static void run(List<String> command) throws IOException, InterruptedException {
        Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(compiler.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(compiler.waitFor()).as("%s%n%s", command, output).isZero();
    }
}
