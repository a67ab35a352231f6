package io.jbtl.integration.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.integration.harness.UcxVersion;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each source sets one limit of one domain. The ranks report every limit that then differs from the untuned one. */
@Tag("slow")
class ParamDeliveryTest {
    @TempDir
    Path directory;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        return Files.writeString(directory.resolve(name), text);
    }

    @Test
    void theCommandLineSystemPropertiesTheEnvironmentAndTuneFilesReachTheDataPath() throws IOException {
        Path tune = write("job.properties", "btl_uct_self_eager_limit = 1004");
        JobResult result = JobLaunch.of(2, Reporter.class)
                .mca("btl_uct_posix_eager_limit", 1001)
                .options("-J-Dbtl_uct_tcp_eager_limit=1002", "--tune", tune.toString())
                .env("JBTL_MCA_btl_uct_tcp_max_send_size", "2003")
                .run()
                .assertSuccess();
        assertOnBothRanks(result, "posix eager 1001", "tcp eager 1002", "tcp max 2003", "self eager 1004");
    }

    @Test
    void codeOpenMpisEnvironmentAndTheStandingFilesReachTheDataPath() throws IOException {
        write("home/.jbtl/mca-params.conf", "btl_uct_tcp_eager_limit = 1006");
        write("app/application.conf", "btl.uct.tcp.max_send_size = 2007");
        write("site/mca-params.properties", "btl_uct_self_eager_limit: 1008");
        JobResult result = JobLaunch.of(2, Reporter.class, "btl_uct_sysv_max_send_size", "2009")
                .ucx(UcxVersion.RECENT)
                .env("OMPI_MCA_btl_uct_sysv_eager_limit", "1005")
                .env("HOME", directory.resolve("home").toString())
                .classPath(directory.resolve("app"))
                .env("JBTL_SYSCONFDIR", directory.resolve("site").toString())
                .run()
                .assertSuccess();
        assertOnBothRanks(
                result, "sysv eager 1005", "tcp eager 1006", "tcp max 2007", "self eager 1008", "sysv max 2009");
    }

    private static void assertOnBothRanks(JobResult result, String... changes) {
        for (String rank : List.of("0: ", "1: ")) {
            assertThat(result.lines().stream().filter(line -> line.startsWith(rank)))
                    .as(result.toString())
                    .map(line -> line.substring(rank.length()))
                    .containsExactlyInAnyOrder(changes);
        }
    }

    @Test
    void aClampAndAnUnknownNameWarnOncePerJob() throws IOException {
        Path tune = write("job.conf", "btl_uct_posix_eager_limit = 1m\nbtl_uct_posix_ringz = no\n");
        JobResult result = JobLaunch.of(3, Opener.class, tune.toString())
                .options("--tune", tune.toString())
                .run()
                .assertSuccess();
        assertThat(result.err())
                .containsOnlyOnce(tune + ":1) is clamped to")
                .containsOnlyOnce("did you mean btl_uct_posix_rings?");
    }

    @Test
    void aBadValueEndsTheJobBeforeAnyRankStarts() throws IOException {
        Path tune = write("job.conf", "btl_uct_posix_eager_limit = 4kx\n");
        JobResult result = JobLaunch.of(2, Reporter.class)
                .options("--tune", tune.toString())
                .run();
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).containsOnlyOnce("btl_uct_posix_eager_limit = \"4kx\" (tune file " + tune + ":1)");
    }

    public static final class Reporter {
        public static void main(String[] fromCode) {
            for (String domain : List.of("self", "posix", "sysv", "tcp")) {
                Params.Builder params = Params.builder();
                if (fromCode.length > 0) {
                    params.set(fromCode[0], fromCode[1]);
                }
                ObservedLimits tuned = ObservedLimits.shownBy(params, domain);
                ObservedLimits untuned =
                        ObservedLimits.shownBy(Params.builder().isolated().set("btl_uct_tcp_devices", "lo"), domain);
                if (tuned.eager() != untuned.eager()) {
                    System.out.println(RankSupport.rank() + ": " + domain + " eager " + tuned.eager());
                }
                if (tuned.maxSend() != untuned.maxSend()) {
                    System.out.println(RankSupport.rank() + ": " + domain + " max " + tuned.maxSend());
                }
            }
        }
    }

    /** The launcher has read the tune file for everyone, so no rank needs to find it. */
    public static final class Opener {
        public static void main(String[] args) throws IOException {
            Files.deleteIfExists(Path.of(args[0]));
            Btl.open().close();
        }
    }
}
