package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code jbtl run} puts each rank where Open MPI's mpirun puts it, whichever launcher it has to use. */
@Tag("slow")
class PlacementTest {
    private static final List<Object> PLACE = List.of("-cp", Command.TEST_CLASSES, Place.class.getName());

    @TempDir
    static Path folder;

    private final Cluster cluster = new Cluster(folder);

    @BeforeAll
    static void writeFiles() throws IOException {
        Files.writeString(folder.resolve("slots"), "a slots=1\nc slots=0\nb slots=2\n");
        Files.writeString(folder.resolve("bare"), "b\na\n");
        Files.writeString(folder.resolve("machines"), "b\na\n");
        Files.writeString(folder.resolve("ranks"), "rank 0=b slot=0\nrank 1=a slot=0\n");
    }

    private static List<Object> run(String options) {
        return List.of(Checkout.SCRIPT, "run", List.of(options.split(" ", -1)), PLACE);
    }

    /** Returns the machines of the ranks, in their order. */
    private static String machines(Command job) throws Exception {
        return job.run()
                .succeeded()
                .lines()
                .sorted()
                .map(line -> line.replaceAll("\\d+@(\\w+).*", "$1"))
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --hostfile slots                          | mpiexec srun
            --hostfile slots --map-by node            | mpiexec
            --hostfile bare -n 3                      | mpiexec
            --host b,a                                | mpiexec
            --hostfile bare -N 1                      | srun
            --hostfile slots --host b:1,a:1           | ''
            --host a:4,b:4 --map-by ppr:2:node -n 3   | ''
            --hostfile bare --map-by rankfile:file=ranks | ''
            """)
    void aLineMeansWhatItDoesToMpirun(String options, String alsoThrough) throws Exception {
        String expected = machines(cluster.withOpenMpi(
                "mpirun", List.of(options.split(" ", -1)), "sh", "-c", "echo $PMIX_RANK@$(hostname)"));
        assertThat(expected).contains("a", "b");
        assertThat(machines(cluster.withOpenMpi(run(options)))).isEqualTo(expected);
        if (alsoThrough.contains("mpiexec")) {
            assertThat(machines(cluster.withMpich(run(options)))).isEqualTo(expected);
        }
        if (alsoThrough.contains("srun")) {
            assertThat(machines(cluster.withSlurm("salloc", "-w", "a,b", "-n", 8, run(options))
                            .env("MORE_NODES", "a b")))
                    .isEqualTo(expected);
        }
    }

    @Test
    void twoProgramsAndAColonCrossMachines() throws Exception {
        List<Object> line =
                List.of(run("--host b:2 -np 2"), ":", "x", ":", "--host", "a", "-np", 1, Place.class.getName(), "y");
        for (Command job : List.of(cluster.withMpich(line), cluster.withOpenMpi(line))) {
            assertThat(job.run().succeeded().lines())
                    .containsExactlyInAnyOrder(
                            "0@b [:, x] [0, 3, 0, 2]", "1@b [:, x] [1, 3, 1, 2]", "2@a [y] [2, 3, 0, 1]");
        }
    }

    @Test
    void mpjExpressFindsItsMachinesAndThreadsKnowTheirPlaces() throws Exception {
        assertThat(machines(cluster.withMpich(run("--mpjrun -np 3 -dev niodev"))))
                .isEqualTo("b a b");
        assertThat(cluster.withMpich(run("--mpjrun -np 4 -dev hybdev --ranks-per-jvm all"))
                        .run()
                        .succeeded()
                        .lines())
                .hasSize(4)
                .contains("1@b [] [1, 4, 1, 2]", "2@a [] [2, 4, 0, 2]");
    }

    @Test
    void anAllocationGivesTheMachinesAndTheCount() throws Exception {
        Command.Result two = cluster.withSlurm("salloc", "-w", "a,b", "--ntasks-per-node", 2, run("--api mpijava"))
                .env("MORE_NODES", "a b")
                .run();
        assertThat(two.succeeded().lines()).hasSize(4).contains("3@b [] [3, 4, 1, 2]");
        assertThat(machines(cluster.withSlurm("salloc", "-w", "a,b", "--ntasks-per-node", 2, run("-n 3"))
                        .env("MORE_NODES", "a b")))
                .isEqualTo("a a b");
        Command.Result one =
                cluster.withSlurm("salloc", "-n", 3, run("--api mpijava")).run();
        assertThat(one.succeeded().lines()).hasSize(3).contains("2@node [] [2, 3, 2, 3]");
        assertThat(one.err()).doesNotContain("srun", "jbtl:");
    }

    @Test
    void whatALauncherCannotHonourIsRefusedOrNamed() throws Exception {
        assertThat(cluster.withMpich(run("--rankfile ranks")).run().failed(2))
                .contains("cannot honour --rankfile ranks");
        assertThat(cluster.withMpich(run("--host a,b --rank-by node")).run().failed(2))
                .contains("--rank-by node");
        Command.Result local =
                new Command(folder, run("-N 3 --bind-to socket")).mayBuild().run();
        assertThat(local.succeeded().lines()).hasSize(3);
        assertThat(local.err()).contains("--bind-to socket has no effect");
    }
}
