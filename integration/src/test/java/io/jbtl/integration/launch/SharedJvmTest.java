package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks that are threads of one JVM, as the default makes them of an ordinary program. */
@Tag("slow")
class SharedJvmTest {
    private static final String SHARED = "because the program uses no state of the whole JVM";

    @TempDir
    Path folder;

    private static List<Object> program(Object... arguments) {
        return List.of(
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Command.TEST_CLASSES,
                OrdinaryProgram.class.getName(),
                List.of(arguments));
    }

    private Command job(List<Object> options, Object... arguments) throws IOException {
        return new Command(folder, Command.jbtl(), "run", "-n", 3, options, program(arguments));
    }

    private Command.Result together(Object... arguments) throws Exception {
        return job(List.of("--ranks-per-jvm", "all"), arguments).run();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "1", "2"})
    void eachRankHasItsOwnStateHoweverManyShareAJvm(String ranksPerJvm) throws Exception {
        Command.Result result = job(
                        List.of("--ranks-per-jvm", ranksPerJvm, "-Xmx64m", "--tag-output", "--report-bindings"),
                        "own-state")
                .input("typed")
                .run();
        assertThat(result.succeeded().lines())
                .containsExactlyInAnyOrder(
                        "[1,0]<stdout>: half a line, from the JDK, rank 0, calls 1, captured 0, variable 0/3, input 5, heap true, random 9",
                        "[1,1]<stdout>: rank 1, calls 1, captured 27, variable 1/3, input 0, heap true, random 9",
                        "[1,2]<stdout>: half a line, from the JDK, rank 2, calls 1, captured 0, variable 2/3, input 0, heap true, random 9");
        assertThat(result.err().contains(SHARED)).isEqualTo(ranksPerJvm.equals("auto"));
    }

    @ParameterizedTest
    @CsvSource({
        "--mca btl nio, the parameter btl",
        "--mca btl_uct_memory_domains posix, the parameter btl_uct_memory_domains",
        "--keep-going, --keep-going",
        "-verbose:module, -verbose",
        "--mca btl_uct_eager_limit 1k, uses no state"
    })
    void aLaunchLineMayKeepTheRanksApart(String options, String reason) throws Exception {
        Command.Result result = new Command(
                        folder,
                        Command.jbtl(),
                        "run",
                        "-n",
                        2,
                        "--report-bindings",
                        List.of(options.split(" ", -1)),
                        program("sum"))
                .run();
        assertThat(result.succeeded()).contains("rank 1 of 2 has 39");
        assertThat(result.err().lines().filter(line -> line.contains("because")))
                .singleElement()
                .asString()
                .contains(reason);
    }

    private Command.Result exitTogether(int status) throws Exception {
        return new Command(
                        folder,
                        Command.jbtl(),
                        "run",
                        "-n",
                        3,
                        "--ranks-per-jvm",
                        "all",
                        ExitingProgram.class.getName(),
                        status)
                .run();
    }

    @Test
    void anExitEndsOnlyItsRankRunsItsHooksAndDoesNotUnwind() throws Exception {
        assertThat(exitTogether(0).succeeded().lines())
                .containsExactlyInAnyOrder("hook of 0", "hook of 2", "still here", "hook of 1");
        Command.Result failed = exitTogether(3);
        assertThat(failed.failed(3)).isEqualTo("jbtl: rank 2 exited with status 3\n");
        assertThat(failed.out().lines()).containsExactlyInAnyOrder("hook of 0", "hook of 1", "hook of 2");
    }

    @Test
    void aRankLivesAsLongAsItsThreads() throws Exception {
        assertThat(together("outlives-main").succeeded().lines()).hasSize(3).contains("rank 2 of 3 has 117");
    }

    @Test
    void aFailureNamesItsRankAndItsCause() throws Exception {
        assertThat(together("throws").failed(1))
                .contains(
                        "OrdinaryProgram.failIf",
                        "jbtl: rank 2 exited with status 1: java.lang.IllegalStateException: a bug");
        Command.Result aborted = together("aborts");
        assertThat(aborted.failed(42)).contains("rank 2 aborted the job");
        assertThat(aborted.out().lines()).containsExactlyInAnyOrder("last words", "hook", "hook");
        assertThat(together("never-joins").failed(1)).contains("rank 1 exited with status 0 before it published");
        assertThat(job(List.of("--ranks-per-jvm", "all", "-Xmx32m"), "fills-heap")
                        .run()
                        .failed(1))
                .contains("rank 2 exited", "OutOfMemoryError", "serves ranks 0-2");
    }

    @ParameterizedTest
    @CsvSource({
        "all, Parallel, serves ranks 0-2",
        "all, G1, serves ranks 0-2",
        "1, Parallel, rank 2 exited",
        "1, G1, filled its heap of 16 MiB"
    })
    void aHeapThatStaysFullEndsTheJob(String ranksPerJvm, String collector, String said) throws Exception {
        assertThat(job(
                                List.of("--ranks-per-jvm", ranksPerJvm, "-XX:+Use" + collector + "GC", "-Xmx16m"),
                                "keeps-heap-full")
                        .run()
                        .failed(1))
                .contains("OutOfMemoryError", said)
                .doesNotContain("thrown from the UncaughtExceptionHandler in thread \"main\"");
    }

    @ParameterizedTest
    @CsvSource({
        "in-hook, 0, ''",
        "all-exit, 0, never called MPI.Finalize",
        "awaited-exit, 1, Rank 1 has exited",
        "throws-with-hook, 1, a bug in main"
    })
    void aRankMayEndWithoutAPlainFinalize(String how, int status, String said) {
        JobResult result = JobLaunch.of(how.equals("all-exit") ? 3 : 2, Endings.class, how)
                .sharingJvms("all")
                .run();
        assertThat(result.status()).as("%s", result).isEqualTo(status);
        assertThat(result.err()).contains(said);
    }

    @Test
    void aLockThatOnlyOneRankCanHaveSaysHowToKeepThemApart() throws Exception {
        Path source = Files.writeString(folder.resolve("Locks.java"), """
                import mpi.MPI;
                class Locks {
                    void main(String[] args) throws Exception {
                        MPI.Init(args);
                        try (var file = new java.io.RandomAccessFile("locked", "rw")) {
                            file.getChannel().tryLock();
                            MPI.Finalize();
                        }
                    }
                }
                """);
        List<Object> run = List.of(Command.jbtl(), "run", "-n", 2, "-XX:TieredStopAtLevel=1");
        assertThat(new Command(folder, run, source).run()).isEqualTo(new Command.Result(0, "", ""));
        assertThat(new Command(folder, run, "--ranks-per-jvm", "all", source)
                        .run()
                        .failed(1))
                .contains("OverlappingFileLockException", "--ranks-per-jvm 1");
    }

    @Test
    void theToolsTellTheRanksApart() throws Exception {
        assertThat(job(List.of("--ranks-per-jvm", "all", "--timeout", "8s"), "deadlocks")
                        .run()
                        .failed(124))
                .contains("ranks 0-2: in Recv at", "rank 2: waits for a receive from rank 0 with tag 7");
        assertThat(job(List.of("--ranks-per-jvm", "all", "--check"), "deadlocks")
                        .run()
                        .failed(1))
                .containsIgnoringCase("deadlock");
        Path trace = folder.resolve("job.json");
        Command.Result watched = job(List.of("--ranks-per-jvm", "all", "--profile", "--trace", trace), "sum")
                .run();
        assertThat(watched.failed(0)).contains("Allreduce");
        assertThat(trace).content().contains("rank 2", "Allreduce");
    }

    @Test
    void aRanksThreadsAreBoundToItsCores() throws Exception {
        Path source = Files.writeString(folder.resolve("Cores.java"), """
                import module java.base;
                class Cores {
                    void main() {
                        new Thread(() -> {
                            try {
                                IO.println("rank " + System.getenv("JBTL_RANK") + " is bound to CPUs " + Files.readString(Path.of("/proc/thread-self/status"))
                                        .replaceAll("(?s).*Cpus_allowed_list:\\\\s*(\\\\S+).*", "$1") + "; " + Runtime.getRuntime().availableProcessors());
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        }).start();
                    }
                }
                """);
        Command.Result result = new Command(
                        folder,
                        "taskset",
                        "-c",
                        "0,1",
                        Command.jbtl(),
                        "run",
                        "-n",
                        2,
                        "--ranks-per-jvm",
                        "all",
                        source)
                .run();
        assertThat(result.succeeded().lines())
                .containsExactlyInAnyOrder("rank 0 is bound to CPUs 0; 1", "rank 1 is bound to CPUs 1; 1");
    }

    @Test
    void twoJvmsMeetBetweenNetworkNamespaces() throws Exception {
        Command job = new Command(
                folder,
                Checkout.ROOT.resolve("scripts/rigs/on-two-links"),
                "1gbit",
                List.of("env", "-u", "JBTL_MCA_btl_uct_memory_domains"),
                Command.jbtl(),
                List.of("rank", "--ranks-per-jvm", 3),
                program("sum"));
        assertThat(job.run().succeeded().lines()).hasSize(6).contains("rank 0 of 6 has 585", "rank 5 of 6 has 585");
    }

    @ParameterizedTest
    @CsvSource({"run -n 2, 0", "run -n 2, some", "rank, all"})
    void aWrongCountIsAUsageError(String command, String count) throws Exception {
        Command job = new Command(
                folder, Command.jbtl(), List.of(command.split(" ", -1)), "--ranks-per-jvm", count, program("sum"));
        assertThat(job.run().failed(2)).contains("--ranks-per-jvm");
    }

    @Test
    void theRanksOfAJvmHaveOneServiceThread() throws Exception {
        Path source = Files.writeString(folder.resolve("Threads.java"), """
            import mpi.MPI;

            void main(String[] args) {
                MPI.Init(args);
                MPI.COMM_WORLD.Barrier();
                IO.println(Thread.getAllStackTraces().keySet().stream().filter(each -> each.getName().matches("jbtl-service-[0-9]+")).count());
                MPI.COMM_WORLD.Barrier();
                MPI.Finalize();
            }
            """);
        var job = new Command(folder, Command.jbtl(), "run", "-n", 6, "--ranks-per-jvm", 3, source);
        assertThat(job.run().succeeded().lines()).hasSize(6).containsOnly("1");
    }
}
