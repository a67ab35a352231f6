package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.integration.launch.Command.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code jbtl run}, in real processes. A rank that is not ended sleeps past the limit of its command. */
class RunTest {
    private static final String PROBE = Probe.class.getName();

    @TempDir
    Path folder;

    @TempDir
    Path temporary;

    private Command run(Object... words) throws IOException {
        // A shell's background job, which this test may be, passes on an ignored SIGINT.
        return new Command(folder, "env", "--default-signal=INT", Command.jbtl(), "run", "-n", 2, List.of(words))
                .env("TMPDIR", temporary);
    }

    @AfterEach
    void nothingIsLeft() throws Exception {
        Command.await("the job directory is gone", () -> temporary.toFile().list().length == 0);
    }

    private static void assertAllEnd(List<String> lines) throws Exception {
        assertThat(lines).hasSize(4);
        for (String line : lines) {
            // A zombie has no command.
            Command.await(
                    line + " ends",
                    () -> ProcessHandle.of(pid(line))
                            .flatMap(p -> p.info().command())
                            .isEmpty());
        }
    }

    private static long pid(String line) {
        return Long.parseLong(line.substring(line.lastIndexOf(' ') + 1));
    }

    private static List<String> cpus(String out) {
        return out.lines()
                .filter(line -> line.contains("Cpus"))
                .map(line -> line.substring(2))
                .distinct()
                .toList();
    }

    @Test
    void ranksGetArgumentsParametersOptionsInputAndCores() throws Exception {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "needs two CPUs");
        Files.writeString(folder.resolve("my.properties"), "btl_base_verbose = 1\nbtl = tcp");
        Files.writeString(folder.resolve("file"), "expanded");
        String out = run(
                        "--tune",
                        "my.properties",
                        "--mca",
                        "btl",
                        "uct",
                        "-J-Dprobe=a b=c",
                        "-J-XX:+UseParallelGC",
                        PROBE,
                        "reports",
                        "a  b",
                        "\"q\"",
                        "it's",
                        "",
                        "$HOME",
                        "*",
                        "@file",
                        "-n",
                        "--help",
                        "--",
                        "--mca")
                .input("typed")
                .run()
                .succeeded();
        for (int rank = 0; rank < 2; rank++) {
            assertThat(out.lines())
                    .contains(
                            rank + " is " + rank + " on nodes [0, 0] of one machine",
                            rank + " arguments a  b|\"q\"|it's||$HOME|*|@file|-n|--help|--|--mca",
                            rank + " property a b=c",
                            rank + " btl uct",
                            rank + " btl_base_verbose 1",
                            rank + " input " + (rank == 0 ? "typed" : ""));
        }
        assertThat(cpus(out)).hasSize(2);
        assertThat(cpus(run("--bind", "none", PROBE, "reports").run().succeeded()))
                .hasSize(1);
    }

    @Test
    void aRankThatThrowsEndsTheOthersAndTheirChildren() throws Exception {
        Result result = run(PROBE, "throws").run();
        assertThat(result.failed(1))
                .contains("Probe.misbehave")
                .endsWith("jbtl: rank 1 exited with status 1: java.lang.IllegalStateException: out of cheese\n");
        assertAllEnd(result.out().lines().toList());
    }

    @Test
    @Tag("slow")
    void aRankThatWillNotEndIsKilledAndStillHeard() throws Exception {
        assertThat(run(PROBE, "throws-slowly").run().failed(3))
                .contains(
                        "rank 0 exited with status 3", "rank 1 failed too: java.lang.IllegalStateException: the real");
    }

    @Test
    @Tag("slow")
    void sharedMemoryOfKilledRanksIsRemovedAndOtherJobsKeepTheirs() throws Exception {
        Command victim = mapsSharedMemory().start();
        Command bystander = mapsSharedMemory();
        try {
            List<Path> ours = segmentsOf(victim);
            List<Path> theirs = segmentsOf(bystander.start());
            ProcessHandle.of(victim.pid()).orElseThrow().children().forEach(ProcessHandle::destroyForcibly);
            victim.finish().failed(137);
            assertThat(ours).isNotEmpty().noneMatch(Files::exists);
            assertThat(theirs).isNotEmpty().allMatch(Files::exists);

            signal("KILL", bystander.pid());
            Command.await("ranks remove their own", () -> theirs.stream().noneMatch(Files::exists));
        } finally {
            bystander.kill();
            victim.kill();
        }
    }

    /** With this setting UCX leaves its segments linked for as long as it uses them. */
    private Command mapsSharedMemory() throws IOException {
        return run("--mca", "btl", "uct", "--mca", "btl_uct_memory_domains", "posix", PROBE, "maps")
                .env("UCX_POSIX_USE_PROC_LINK", "n");
    }

    private static List<Path> segmentsOf(Command job) throws Exception {
        Command.await("the ranks open", () -> job.linesSoFar().containsAll(List.of("0 open", "1 open")));
        return job.linesSoFar().stream()
                .filter(line -> line.contains("/"))
                .map(line -> Path.of(line.substring(2)))
                .toList();
    }

    @Test
    void aRankThatNeverOpensIsNamed() throws Exception {
        assertThat(run(PROBE, "never-opens").run().failed(1)).contains("rank 1 exited with status 0 before");
    }

    @Test
    void keepGoingLetsTheOthersFinishButNotAfterAnAbort() throws Exception {
        Result killed = run("--keep-going", PROBE, "is-killed").run();
        assertThat(killed.failed(137)).contains("rank 1 exited with status 137 (SIGKILL)");
        assertThat(killed.out()).contains("0 survived: rank 1 exited");
        assertThat(run("--keep-going", PROBE, "aborts").run().failed(7)).contains("rank 1 aborted the job: no input");
    }

    @Test
    void aMissingMainClassOrMpjExpressIsNamed() throws Exception {
        assertThat(run("no.Such").run().failed(2)).containsPattern("rank \\d .*cannot find the main class no.Such");
        assertThat(run("--mpj", PROBE).env("JBTL_MPJ_JAR", "/no/mpj.jar").run().failed(2))
                .contains("libmpj-java");
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "KILL, 137"})
    void aSignalToTheLauncherAloneEndsEverything(String signal, int status) throws Exception {
        Command job = run(PROBE, "idles").start();
        try {
            Command.await("the ranks start", () -> job.linesSoFar().size() == 4);
            Path directory = temporary.toFile().listFiles()[0].toPath();
            assertThat(Files.getPosixFilePermissions(directory))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
            signal(signal, job.pid());
            job.finish().failed(status);
            assertAllEnd(job.linesSoFar());
        } finally {
            job.kill();
        }
    }

    private void signal(String name, long pid) throws Exception {
        new Command(folder, "sh", "-c", "kill -s $0 $1", name, pid).run().succeeded();
    }

    @Test
    @Tag("slow")
    void theNextJobSweepsUpAfterOneThatWasKilledWholeButNotAfterOneThatRuns() throws Exception {
        Path abandoned = Files.createDirectory(temporary.resolve("jbtl-job-1-1"));
        Files.createFile(abandoned.resolve("launcher.lock"));
        Command running = run(PROBE, "idles").start();
        try {
            Command.await("the ranks start", () -> running.linesSoFar().size() == 4);
            assertThat(abandoned).doesNotExist();
            run("Absent.java").run().failed(2);
            assertThat(temporary.toFile().list()).hasSize(1);
            signal("TERM", running.pid());
            running.finish().failed(143);
        } finally {
            running.kill();
        }
    }

    @Test
    @Tag("slow")
    void aReaderThatLeavesEndsTheJob() throws Exception {
        Files.writeString(folder.resolve("Yes.java"), """
                void main() throws Exception {
                    for (int i = 0; i < 10_000; i++) { IO.println("y"); Thread.sleep(10); }
                }""");
        Result result = new Command(
                        folder,
                        "bash",
                        "-c",
                        "set -o pipefail; \"$@\" | head -n 1",
                        "-",
                        Command.jbtl(),
                        "run",
                        "-n",
                        2,
                        "Yes.java")
                .env("TMPDIR", temporary)
                .run();
        assertThat(result.failed(1)).contains("cannot pass on the job's output");
        assertThat(result.out()).isEqualTo("y\n");
    }
}
