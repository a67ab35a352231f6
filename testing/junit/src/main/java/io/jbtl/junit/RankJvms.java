package io.jbtl.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.containers.ContainerJob;
import io.jbtl.containers.RankResult;
import io.jbtl.containers.RunningJob;
import io.jbtl.junit.RankJvm.Report;
import io.jbtl.mpi.RankFailedException;
import io.jbtl.mpi.diagnosis.JobStateReport;
import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs a test's ranks in JVMs of their own, and turns what they report into its outcome. */
record RankJvms(MpiTest test, TestRank rank) {
    private static final Pattern REPORT = Pattern.compile(RankJvm.MARK + "(\\S+)\\R");
    private static final List<String> JVM_OPTIONS = List.of("-ea", "-XX:+UseSerialGC", "-XX:-UsePerfData");
    private static final Duration POLL = Duration.ofMillis(10);

    /** Beyond the test's timeout, which each rank keeps itself, a JVM may take this long to start. */
    private static final Duration START = Duration.ofSeconds(30);

    private String[] arguments() {
        return new String[] {rank.className(), rank.methodName(), Integer.toString(test.timeoutSeconds())};
    }

    void runInContainers() throws IOException, ClassNotFoundException, InterruptedException {
        ContainerJob job = ContainerJob.of(RankJvm.class, arguments())
                .ranks(test.ranks())
                .nodes(Math.min(test.nodes(), test.ranks()))
                .everyRank(setup -> {
                    JVM_OPTIONS.forEach(setup::jvmOption);
                    MpiTestExtension.settingsOf(test).forEach(setup::mca);
                });
        try (RunningJob running = job.start()) {
            conclude(running::result);
        }
    }

    void runInProcesses() throws IOException, ClassNotFoundException, InterruptedException {
        var directory = new JobDirectory(Files.createTempDirectory("jbtl-test"));
        List<Process> processes = new ArrayList<>();
        try {
            Path params = directory.path().resolve("params");
            MpiTestExtension.paramsOf(test).save(params);
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "--enable-native-access=ALL-UNNAMED"));
            command.addAll(JVM_OPTIONS);
            command.addAll(List.of(
                    "-D" + Params.SAVED_PROPERTY + "=" + params,
                    "-cp",
                    System.getProperty("java.class.path"),
                    RankJvm.class.getName()));
            command.addAll(List.of(arguments()));
            for (int number = 0; number < test.ranks(); number++) {
                var builder = new ProcessBuilder(command)
                        .redirectOutput(
                                directory.path().resolve("out-" + number).toFile())
                        .redirectError(directory.path().resolve("err-" + number).toFile());
                builder.environment().remove(JobDirectory.NODES_VARIABLE);
                builder.environment().putAll(directory.environment(number, test.ranks()));
                processes.add(builder.start());
                processes.getLast().getOutputStream().close();
            }
            conclude(number -> resultOf(number, processes.get(number), directory));
        } finally {
            processes.forEach(Process::destroy);
            for (Process process : processes) {
                if (!process.waitFor(RankJvm.WAIT_FOR_OTHERS)) {
                    process.destroyForcibly().waitFor();
                }
            }
            try (Stream<Path> files = Files.walk(directory.path())) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }

    private static Optional<RankResult> resultOf(int number, Process process, JobDirectory directory) {
        if (process.isAlive()) {
            return Optional.empty();
        }
        directory.markExited(number, "exited with status " + process.exitValue());
        try {
            return Optional.of(new RankResult(
                    number,
                    process.exitValue(),
                    new String(Files.readAllBytes(directory.path().resolve("out-" + number)), UTF_8),
                    new String(Files.readAllBytes(directory.path().resolve("err-" + number)), UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the ranks, passes their output on, and throws unless all have succeeded. */
    private void conclude(IntFunction<Optional<RankResult>> results)
            throws IOException, ClassNotFoundException, InterruptedException {
        Map<Integer, RankResult> ended = new TreeMap<>();
        Map<Integer, Report> reports = new TreeMap<>();
        long deadline =
                System.nanoTime() + START.plusSeconds(test.timeoutSeconds()).toNanos();
        while (ended.size() < test.ranks() && System.nanoTime() - deadline < 0) {
            Thread.sleep(POLL);
            for (int number = 0; number < test.ranks(); number++) {
                RankResult result =
                        ended.containsKey(number) ? null : results.apply(number).orElse(null);
                if (result != null) {
                    ended.put(number, result);
                    passOn(result, reports);
                    // The rank that failed first need not be the first to end.
                    deadline = result.status() == 0
                            ? deadline
                            : Math.min(deadline, System.nanoTime() + RankJvm.WAIT_FOR_OTHERS.toNanos());
                }
            }
        }
        // A rank that fails with no report has aborted, exited or crashed, and the others' failures follow from that.
        Optional<RankResult> silent = ended.values().stream()
                .filter(result -> result.status() != 0 && !reports.containsKey(result.rank()))
                .max(Comparator.comparingInt(result -> result.err().length()));
        if (silent.isPresent()) {
            throw new RankFailedException(
                    silent.get().rank(),
                    new BtlException("it exited with status " + silent.get().status() + "\n"
                            + silent.get().err()));
        }
        Optional<Map.Entry<Integer, Report>> first = reports.entrySet().stream()
                .min(Comparator.comparing(report -> report.getValue().time()));
        Throwable thrown = first.isPresent() ? first.get().getValue().thrown() : null;
        if (thrown != null) {
            throw new RankFailedException(first.orElseThrow().getKey(), thrown);
        } else if (first.isPresent() || ended.size() < test.ranks()) {
            var states = new TreeMap<Integer, List<String>>();
            for (int number = 0; number < test.ranks(); number++) {
                Report report = reports.get(number);
                states.put(
                        number,
                        report != null && !report.state().isEmpty()
                                ? report.state()
                                : List.of(ended.containsKey(number) ? "has ended" : "does not answer"));
            }
            throw new BtlException("the job has reached its timeout." + JobStateReport.of(states));
        }
    }

    private static void passOn(RankResult result, Map<Integer, Report> reports)
            throws IOException, ClassNotFoundException {
        Matcher report = REPORT.matcher(result.err());
        if (report.find()) {
            try (var in = new ObjectInputStream(
                    new ByteArrayInputStream(Base64.getDecoder().decode(report.group(1))))) {
                reports.put(result.rank(), (Report) in.readObject());
            }
        }
        System.out.print(result.out());
        System.err.print(report.replaceAll(""));
    }
}
