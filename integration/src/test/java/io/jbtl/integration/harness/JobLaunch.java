package io.jbtl.integration.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * One run of the checkout's {@code jbtl} command, in a folder of its own, with tcp on loopback. A crashed JVM or a
 * missed deadline fails the test. Each launch starts several JVMs, so use a {@link CaseMatrix} for many cases.
 */
public final class JobLaunch {
    /**
     * Starts a command at a higher priority, which takes root. Several test classes run at once, and ranks that wait for each other a
     * million times would otherwise rarely be on their cores together.
     */
    public static final List<String> AHEAD_OF_OTHER_TESTS =
            System.getProperty("user.name").equals("root") ? List.of("nice", "-n", "-15") : List.of();

    /** The variable through which ranks learn of the launch's folder. */
    static final String FOLDER = "JBTL_TEST_FOLDER";

    /** Most jobs are too short to win back what the JIT costs, so only C1 compiles, and only what is hot. */
    private static final List<String> QUICK_COMPILER =
            List.of("-XX:TieredStopAtLevel=1", "-XX:CompileThresholdScaling=5");

    private final List<String> wrapper = new ArrayList<>();
    private final List<String> executable = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private final List<String> program = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private UcxVersion ucx = UcxVersion.SYSTEM;

    /** It only ends a hang. Ranks that yield to the busy ranks of other tests, such as those in containers, can take over ten times as long as alone. */
    private Duration deadline = Duration.ofMinutes(4);

    private JobLaunch() {}

    /** {@code jbtl run} of a class with a main method. */
    public static JobLaunch of(int ranks, Class<?> main, String... arguments) {
        return of(ranks, main.getName(), arguments);
    }

    /** {@code jbtl run} of a class by name, or of a source file. */
    public static JobLaunch of(int ranks, String main, String... arguments) {
        JobLaunch launch = jbtl("run", "-n", String.valueOf(ranks));
        launch.options.addAll(QUICK_COMPILER);
        launch.program.add(main);
        launch.program.addAll(List.of(arguments));
        return launch;
    }

    /** A class on two ranks that the rate-limited interfaces {@code link1} and {@code link2} join. */
    public static JobLaunch onTwoLinks(String rate, Class<?> main, String... arguments) {
        JobLaunch launch = new JobLaunch().options(arguments).env("OMPI_MCA_btl_uct_tcp_devices", "link1,link2");
        launch.wrapper.addAll(
                List.of(Checkout.ROOT.resolve("scripts/rigs/on-two-links").toString(), rate));
        launch.executable.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                QUICK_COMPILER.getFirst(),
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        return launch;
    }

    /** Any other command line, such as {@code jbtl("info", "--json")}. */
    public static JobLaunch jbtl(String... words) {
        JobLaunch launch = new JobLaunch().options(words);
        launch.executable.add(Checkout.SCRIPT.toString());
        return launch;
    }

    /** Adds options before the program, such as {@code --keep-going} or {@code -J-Xmx64m}. */
    public JobLaunch options(String... words) {
        options.addAll(List.of(words));
        return this;
    }

    /** Adds a folder to the program's class path. */
    public JobLaunch classPath(Path folder) {
        return env("CLASSPATH", folder + File.pathSeparator + Checkout.PROGRAM_CLASS_PATH);
    }

    public JobLaunch mca(String name, Object value) {
        return options("--mca", name, value.toString());
    }

    public JobLaunch over(ForcedTransport transport) {
        transport.params().forEach(this::mca);
        return this;
    }

    /** Runs {@code all} ranks, or so many at a time, as threads of one JVM. Between JVMs they use posix. */
    public JobLaunch sharingJvms(String ranksPerJvm) {
        return options("--ranks-per-jvm", ranksPerJvm).mca("btl", "jvm,uct").mca("btl_uct_memory_domains", "posix");
    }

    public JobLaunch ucx(UcxVersion version) {
        ucx = version;
        return this;
    }

    public JobLaunch env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Runs a shell command first, in new namespaces such as {@code -m} or {@code -n}, which the job then runs in. */
    public JobLaunch unshared(String namespaces, String setup) {
        wrapper.addAll(List.of("unshare", "-r", namespaces, "sh", "-c", setup + " && exec \"$@\"", "sh"));
        return this;
    }

    public JobLaunch deadline(Duration limit) {
        deadline = limit;
        return this;
    }

    /** Lets the ranks use C2, which costs seconds of CPU: for tests of allocation, or of long streams. */
    public JobLaunch optimized() {
        options.removeAll(QUICK_COMPILER);
        wrapper.addAll(0, AHEAD_OF_OTHER_TESTS);
        return this;
    }

    public JobResult run() {
        try {
            Path folder = Files.createTempDirectory("jbtl-test");
            try {
                return runIn(folder);
            } finally {
                delete(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private JobResult runIn(Path folder) throws IOException, InterruptedException {
        Path out = folder.resolve("stdout");
        Path err = folder.resolve("stderr");
        Process process = describe(folder)
                .redirectInput(new File("/dev/null"))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        boolean ended = false;
        try {
            ended = process.waitFor(deadline.toMillis(), TimeUnit.MILLISECONDS);
        } finally {
            if (!ended) {
                end(process);
            }
        }
        JobResult result = new JobResult(process.waitFor(), read(out), read(err));
        try (var crashes = Files.newDirectoryStream(folder, "hs_err_pid*.log")) {
            for (Path crash : crashes) {
                List<String> head = read(crash).lines().limit(70).toList();
                throw new AssertionError("a JVM crashed:\n" + String.join("\n", head) + "\n" + result);
            }
        }
        if (!ended) {
            throw new AssertionError("not done within " + deadline.toSeconds() + " s: " + options + "\n" + result);
        }
        return result;
    }

    private ProcessBuilder describe(Path folder) {
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(executable);
        command.addAll(options);
        command.addAll(program);
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        Map<String, String> variables = builder.environment();
        variables.keySet().removeIf(name -> name.matches("(OMPI_MCA|JBTL_MCA|UCX)_.*"));
        variables.putAll(Checkout.environment());
        variables.put("HOME", folder.toString());
        // The kit's in-memory provider is on this class path, and would stand in for a UCX that failed.
        variables.put("OMPI_MCA_btl", "uct");
        variables.put("OMPI_MCA_btl_uct_tcp_devices", "lo");
        variables.put(FOLDER, folder.toString());
        ucx.select(variables);
        variables.putAll(environment);
        return builder;
    }

    /** Has the ranks print where they are stuck, and lets the launcher clean up before anything is killed. */
    private static void end(Process launcher) throws IOException, InterruptedException {
        List<ProcessHandle> ranks = launcher.descendants().toList();
        for (ProcessHandle rank : ranks) {
            new ProcessBuilder("sh", "-c", "kill -QUIT \"$0\"", String.valueOf(rank.pid()))
                    .start()
                    .waitFor();
        }
        Thread.sleep(500);
        launcher.destroy();
        if (!launcher.waitFor(10, TimeUnit.SECONDS)) {
            launcher.destroyForcibly();
        }
        ranks.forEach(ProcessHandle::destroyForcibly);
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8);
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
