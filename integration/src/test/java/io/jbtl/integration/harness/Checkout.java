package io.jbtl.integration.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The checkout, and its {@code scripts/jbtl}. Tests start jobs with that script, as users do. Its JVMs start from
 * ahead-of-time caches, and so take less than half the CPU time of those on a test's class path.
 */
public final class Checkout {
    public static final Path ROOT =
            Path.of(System.getProperty("jbtl.root", "..")).toAbsolutePath().normalize();

    /** The tests' classes, the kit and their libraries. The script adds the rest of jbtl. */
    public static final String PROGRAM_CLASS_PATH = Stream.of(
                    System.getProperty("java.class.path").split(File.pathSeparator))
            .map(Path::of)
            .filter(entry -> !isFromScript(entry))
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));

    public static final Path SCRIPT = ROOT.resolve("scripts/jbtl");

    private static final Duration BUILD_LIMIT = Duration.ofMinutes(8);

    /** The outcome of the first job, once it has run: the folder of jars, or the failure. */
    private static final FutureTask<Path> LIB = new FutureTask<>(Checkout::runFirstJob);

    private Checkout() {}

    /** Maven's repository may lie in the checkout too, so only the modules' own output is left out. */
    private static boolean isFromScript(Path entry) {
        return entry.startsWith(ROOT)
                && entry.getParent().endsWith("target")
                && !entry.startsWith(ROOT.resolve("integration"))
                && !entry.startsWith(ROOT.resolve("testing/tck"));
    }

    /**
     * Returns the variables with which tests run the script. The first call runs a job, so that the jars and the most
     * common caches are not made within a test's deadline, or in the odd surroundings that a test sets up.
     */
    public static Map<String, String> environment() {
        LIB.run();
        try {
            return Map.of(
                    "JAVA_HOME", System.getProperty("java.home"),
                    "CLASSPATH", PROGRAM_CLASS_PATH,
                    "JBTL_TEST_LIB", LIB.get().toString());
        } catch (ExecutionException | InterruptedException e) {
            throw new AssertionError("scripts/jbtl cannot run a job: " + e.getMessage(), e);
        }
    }

    private static Path runFirstJob() throws IOException, InterruptedException {
        Path log = Files.createTempFile("jbtl-first-job", ".log");
        List<String> command = List.of(
                SCRIPT.toString(), "run", "-n", "1", "--mca", "btl_uct_tcp_devices", "lo", "examples/Hello.java");
        var builder = new ProcessBuilder(command)
                .directory(ROOT.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process job = builder.start();
        try {
            if (!job.waitFor(BUILD_LIMIT) || job.exitValue() != 0) {
                throw new AssertionError("the first job has failed or is stuck:\n" + Files.readString(log));
            }
            return ROOT.resolve("target/jbtl/current/lib").toRealPath();
        } finally {
            job.destroy();
            Files.delete(log);
        }
    }
}
