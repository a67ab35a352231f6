package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.launch.Command.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code jbtl rank} under real launchers, through PMIx, PMI and an address. */
@Tag("slow")
class OtherLaunchersTest {
    private static final List<Object> PROBE =
            List.of(Checkout.SCRIPT, "rank", "-cp", Command.TEST_CLASSES, Probe.class.getName());
    private static final String OPEN_MPI = System.getenv("JBTL_TEST_OPENMPI_HOME");

    @TempDir
    Path folder;

    private Command mpirun(int ranks, Object... words) throws Exception {
        return new Cluster(folder)
                .withOpenMpi("mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks, List.of(words));
    }

    private Command srun(Object... words) throws Exception {
        return new Cluster(folder).withSlurm("srun", "-n", 2, List.of(words));
    }

    private Command launch(String launcher, Object... words) throws Exception {
        return switch (launcher) {
            case "mpirun" -> mpirun(2, words);
            case "mpiexec" -> new Cluster(folder).withMpich("mpiexec", "-n", 2, List.of(words));
            case "pmi-port" -> new Cluster(folder).withMpich("mpiexec", "-pmi-port", "-n", 2, List.of(words));
            case "root" -> srun(words).env("JBTL_ROOT", "localhost:29500").env("JBTL_SECRET", "a secret of this test");
            default -> srun("--mpi=" + launcher, List.of(words));
        };
    }

    @Test
    void mpichsLauncherGivesRanksTheirPlacesOnTwoMachines() throws Exception {
        // Hydra writes this mapping in a notation of its own, so the ranks find out for themselves.
        assertThat(new Cluster(folder)
                        .withMpich(
                                "mpiexec",
                                "-hosts",
                                "a:2,b:1",
                                "-n",
                                4,
                                "sh",
                                "-c",
                                "exec \"$@\" </dev/null",
                                "-",
                                PROBE,
                                "reports")
                        .run()
                        .succeeded()
                        .lines())
                .contains(
                        "0 is 0 on nodes [0, 0, 2, 0] of several machines",
                        "3 is 3 on nodes [0, 0, 2, 0] of several machines");
    }

    @Test
    void mpirunCountsProcessesThatEachRunSeveralRanks() throws Exception {
        List<Object> threads = List.of(
                Checkout.SCRIPT,
                "rank",
                "--ranks-per-jvm",
                2,
                "-cp",
                Command.TEST_CLASSES,
                OrdinaryProgram.class.getName());
        assertThat(mpirun(2, threads, "sum").run().succeeded().lines())
                .hasSize(4)
                .contains("rank 3 of 4 has 234");
        assertThat(mpirun(2, threads, "throws").run().failed(1)).contains("rank 2 aborted the job", "a bug");
    }

    @Test
    void mpirunGivesRanksTheirPlacesParametersAndItsOwnLibraryOnTwoMachines() throws Exception {
        String out = mpirun(
                        3,
                        List.of("--host", "a:2,b:2", "--map-by", "node"),
                        List.of("--mca", "btl_uct_memory_domains", "sysv,tcp"),
                        PROBE,
                        List.of("reports", "a  b", "\"it's\""))
                .run()
                .succeeded();
        for (int rank = 0; rank < 3; rank++) {
            assertThat(out.lines())
                    .contains(
                            rank + " is " + rank + " on nodes [0, 1, 0] of several machines",
                            rank + " arguments a  b|\"it's\"",
                            rank + " btl_uct_memory_domains sysv,tcp");
            assertThat(out).contains(rank + " library " + Path.of(OPEN_MPI).toRealPath());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpirun", "pmix", "pmi2", "mpiexec", "pmi-port", "root"})
    void anSpiProgramRuns(String launcher) throws Exception {
        Command.assertHello(launch(launcher, Checkout.SCRIPT, "rank", Checkout.ROOT.resolve("examples/Hello.java"))
                .run());
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpirun", "pmix"})
    void anMpjProgramRuns(String launcher) throws Exception {
        Path program = MpjSum.writeInto(folder);
        MpjSum.assertRan(launch(launcher, Checkout.SCRIPT, "rank", "--mpj", program, MpjSum.ARGUMENT)
                .run());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mpirun | throws      | rank 1 aborted the job: java.lang.IllegalStateException: out of cheese
            pmix   | aborts      | rank 1 aborted the job: no input
            mpirun | never-opens | rank 1 is ending without having called Btl.open or MPI.Init
            pmix   | never-opens | rank 1 is ending without having called Btl.open or MPI.Init
            mpiexec | throws      | rank 1 aborted the job: java.lang.IllegalStateException: out of cheese
            mpiexec | never-opens | rank 1 is ending without having called Btl.open or MPI.Init
            pmi2   | aborts      | rank 1 aborted the job: no input
            root   | aborts      | rank 1 aborted the job: no input
            root   | never-opens | rank 1 left the job
            mpirun | is-late     | rank 1 published no addresses within
            """)
    void aBadRankEndsTheJobAndIsNamed(String launcher, String mode, String message) throws Exception {
        Result result = launch(launcher, PROBE, mode).run();
        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains(message);
    }

    @Test
    void anMpjRankThatExitsEarlyWithAFailureEndsTheJobOfABusyOne() throws Exception {
        Path program = Files.writeString(folder.resolve("Leaver.java"), """
                public class Leaver {
                    public static void main(String[] args) throws Exception {
                        mpi.MPI.Init(args);
                        Thread.sleep(args[0].equals("0") ? 600_000 : 0);
                        System.exit(3);
                    }
                }
                """);
        Result result =
                launch("pmix", Checkout.SCRIPT, "rank", "--mpj", program).run();
        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("rank 1 aborted the job", "never called MPI.Finalize");
    }

    @Test
    void plainSrunWithNoAddressIsRefused() throws Exception {
        assertThat(srun(PROBE, "reports").run().failed(2)).contains("--mpi=pmix");
        assertThat(srun(SurroundingsTest.plainJava(JobSize.class)).run().failed(1))
                .contains("SLURM_STEP_NUM_TASKS=2", "--mpi=pmix");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpirun", "mpiexec", "root"})
    void aRanksChildIsAJobOfOne(String launcher) throws Exception {
        List<Object> rank = List.of(Checkout.SCRIPT, "rank", "-cp", Command.TEST_CLASSES, JobSize.class.getName());
        List<Object> parent = launcher.equals("mpirun") ? SurroundingsTest.plainJava(JobSize.class) : rank;
        assertThat(launch(launcher, parent, launcher.equals("root") ? rank : SurroundingsTest.plainJava(JobSize.class))
                        .run()
                        .succeeded()
                        .lines())
                .containsExactlyInAnyOrder("one of 2", "one of 2", "one of 1");
    }

    @Test
    void aTaskFarmsProcessesAreJobsOfOne() throws Exception {
        assertThat(mpirun(2, "-x", "JBTL_SIZE=1", SurroundingsTest.plainJava(JobSize.class))
                        .run()
                        .succeeded()
                        .lines())
                .containsExactly("one of 1", "one of 1");
    }

    @Test
    void aWrapperWithAPreloadedMpiLibraryIsNoRank() throws Exception {
        String preload = "LD_PRELOAD=" + OPEN_MPI + "/lib/libmpi.so";
        assertThat(mpirun(2, "-x", preload, "timeout", 240, SurroundingsTest.plainJava(JobSize.class))
                        .run()
                        .succeeded())
                .isEqualTo("one of 2\none of 2\n");
    }

    @Test
    void underMpirunAHookMayFinalizeAndACompleteRunMayExit() throws Exception {

        List<Object> plain = SurroundingsTest.plainJava(Endings.class);
        List<Object> rank = List.of(Checkout.SCRIPT, "rank", "-cp", Command.TEST_CLASSES, Endings.class.getName());
        for (List<Object> java : List.of(plain, rank)) {
            assertThat(mpirun(2, java, "in-hook").run().succeeded().lines()).containsExactly("finalized", "finalized");
        }
        Result result = mpirun(3, rank, "all-exit").run();
        assertThat(result.succeeded()).isEqualTo("sum 210000\n");
        assertThat(result.err()).containsOnlyOnce("never called MPI.Finalize");
    }

    @Test
    void aMissingLibraryOrMainClassIsNamed() throws Exception {
        assertThat(mpirun(1, PROBE, "reports")
                        .env("JBTL_PMIX_LIB", "/no/libpmix.so")
                        .run()
                        .failed(1))
                .contains("rank 0", "cannot load /no/libpmix.so", "JBTL_PMIX_LIB");
        assertThat(mpirun(1, Checkout.SCRIPT, "rank", "Absent").run().failed(2))
                .contains("rank 0 aborted the job: cannot find the main class Absent");
    }

    @ParameterizedTest
    @CsvSource({"SampleSort, 3, from Reading", "ParameterSweep, 10, 3.9 is chaotic"})
    void anExampleOnObjectsPrintsTheSameHoweverItIsStarted(String name, int lines, String part) throws Exception {
        Path source = Checkout.ROOT.resolve("examples/" + name + ".java");
        String launched = new Command(folder, Checkout.SCRIPT, "run", "-n", 3, source)
                .mayBuild()
                .run()
                .succeeded();
        assertThat(launched).hasLineCount(lines).contains(part);
        assertThat(mpirun(3, Checkout.SCRIPT, "rank", source).run().succeeded()).isEqualTo(launched);
        String classPath = new Command(folder, Checkout.SCRIPT, "classpath")
                .run()
                .succeeded()
                .strip();
        assertThat(new Command(folder, Command.JAVA, "-cp", classPath, source, 3).run())
                .isEqualTo(new Result(0, launched, ""));
    }
}
