package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The files that {@code jbtl tune} writes. Which values win depends on timing, and so is not asserted. */
@Tag("slow")
class TuneTest {
    @TempDir
    Path folder;

    private Command jbtl(Object... words) throws IOException {
        return new Command(folder, Command.jbtl(), List.of(words));
    }

    private void assertLoads(String setting) throws Exception {
        Command.Result info =
                jbtl("info", "--parsable", "--tune", "tuned.properties").run();
        assertThat(info.succeeded()).contains(setting);
        assertThat(info.err()).doesNotContain("tuned.properties");
    }

    @Test
    void anInterruptedRunLeavesAFileThatIsThenNotOverwritten() throws Exception {
        Path file = folder.resolve("tuned.properties");
        Command job = jbtl("tune", "--time", "5min", "--mca", "btl_uct_posix_eager_limit", "2k")
                .start();
        try {
            Command.await(
                    "a value",
                    () -> Files.exists(file) && Files.readString(file).contains("eager_limit = "));
            Command.await("its progress", () -> job.errorsSoFar().contains("jbtl: posix: warming up"));
            ProcessHandle.of(job.pid()).orElseThrow().destroy();
            assertThat(job.finish().status()).isNotZero();
        } finally {
            job.kill();
        }
        assertLoads("btl_uct_posix_eager_limit=");
        assertThat(file).content().contains("has not come any further");
        String written = Files.readString(file);
        Command.Result again = jbtl("tune").run();
        assertThat(again.status()).isEqualTo(2);
        assertThat(again.err()).contains("--force").doesNotContain("Exception");
        assertThat(file).hasContent(written);
    }

    @Test
    void bothWaysOfRunningAreMeasuredAndWhatWasGivenReadsBackUnchanged() throws Exception {
        Path file = Files.writeString(folder.resolve("mine.conf"), "# old\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        Command.Result result = jbtl(
                        "tune",
                        "--time",
                        8,
                        "--force",
                        "--output",
                        file,
                        "--mca",
                        "btl_uct_mlx5_0_devices",
                        "mlx5_\\d:1")
                .env("OMPI_MCA_mpi_coll_sm_after", 5)
                .env("OMPI_MCA_btl_uct_sysv_eager_limit", "1k")
                .env("OMPI_MCA_pml", "ob1")
                .run();
        result.succeeded();
        assertThat(result.err()).doesNotContain("clamped");
        assertThat(file)
                .content()
                .containsSubsequence("# posix", "# collectives on 2 ranks", "# jvm", "# As it was given")
                .containsOnlyOnce("btl_uct_mlx5_0_devices = mlx5_\\d:1")
                .contains("mpi_coll_sm_after = 5", "btl_uct_sysv_eager_limit = 1k")
                .doesNotContain("# old", "any further", "ob1");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        jbtl("info", "--tune", file).run().succeeded();
    }

    @ParameterizedTest
    @CsvSource({"t.hocon, would be read as HOCON", "absent/t.properties, does not exist"})
    void anOutputThatCannotServeIsRefusedBeforeTheLaunch(String output, String cause) throws Exception {
        assertThat(jbtl("tune", "--output", output).run().failed(2))
                .contains(cause)
                .doesNotContain("rank 0");
    }

    @Test
    void aLauncherMayStartIt() throws Exception {
        Path file = Files.writeString(
                folder.resolve("tuned.properties"),
                "# old\nmpi_coll_sm_after = 77\nbtl_uct_mlx5*_eager_limit = 1k\nbtl_uct_mlx5_0_devices = mlx5_0:1");
        new Cluster(folder)
                .withMpich("mpiexec", "-n", 2, Command.jbtl(), "tune", "--time", 8, "--force", "--tune", file)
                .run()
                .succeeded();
        assertThat(file)
                .content()
                .contains("# posix", "# collectives on 2 ranks")
                .doesNotContain("# old")
                .contains("btl_uct_mlx5*_eager_limit", "btl_uct_mlx5_0_devices");
        assertLoads("mpi_coll_sm_after=77");
    }
}
