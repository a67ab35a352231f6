package io.jbtl.mpj;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.bench.mpj.MpjBenchmarks;
import java.nio.file.Path;
import java.util.List;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How programs start and end. */
@Timeout(240)
@Tag("slow")
class ProgramsTest {
    /** Rank 1 leaves in the way that is named, while rank 0 is too busy to notice. */
    public static final class Leaver {
        public static void main(String[] args) throws InterruptedException {
            boolean leaves = args[0].equals("1");
            if (leaves && args[3].equals("skip")) {
                return;
            }
            MPI.Init(args);
            MPI.COMM_WORLD.Barrier();
            if (!leaves && !args[3].equals("0")) {
                Thread.sleep(120_000);
            }
            switch (args[3]) {
                case "throw" -> throw new IllegalStateException("no luck");
                case "return" -> {}
                default -> System.exit(Integer.parseInt(args[3]));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "throw, 1, no luck",
        "return, 1, never called MPI.Finalize",
        "3, 3, Leaver.main(ProgramsTest.java",
        "4, 4, never called MPI.Finalize",
        "skip, 1, never called MPI.Init"
    })
    void aRankThatLeavesEarlyEndsTheJob(String how, int status, String cause) throws Exception {
        MpjJob run = MpjJob.of(2, "posix", Leaver.class.getName(), how);
        assertThat(run.status()).isEqualTo(status);
        assertThat(run.err().lines().toList().getLast()).contains("rank 1", cause);
    }

    /** Leaves MPI to a thread that outlives {@code main}, and exits by itself. */
    static final class Echo {
        void main(String[] args) {
            new Thread(() -> {
                        List<String> own = List.of(MPI.Init(args));
                        System.out.println(args[0] + " of " + args[1] + " got " + String.join("|", own));
                        MPI.Finalize();
                        System.exit(0);
                    })
                    .start();
        }
    }

    @Test
    void aCompleteRunMayExitWithOneWarning() throws Exception {
        MpjJob run = MpjJob.of(2, "posix", Leaver.class.getName(), "0");
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.err().lines()).singleElement().asString().contains("warning", "never called MPI.Finalize");
    }

    @Test
    void initReturnsTheArgumentsUnchangedAndNeedsNoConfiguration() throws Exception {
        MpjJob run = MpjJob.of(2, "posix", Echo.class.getName(), "a b", "", "\"it's\"", "-n");
        assertThat(run.err()).isEmpty();
        assertThat(run.out().lines())
                .containsExactlyInAnyOrder("0 of 2 got a b||\"it's\"|-n", "1 of 2 got a b||\"it's\"|-n");
        assertThat(run.status()).isZero();
    }

    @Test
    void theExampleRuns() throws Exception {
        Path example = Path.of(System.getProperty("jbtl.root"), "examples", "MpjPi.java");
        MpjJob run = MpjJob.of(2, "posix", example.toString(), "100000");
        assertThat(run.out()).as(run.err()).contains("pi is about 3.14159265", "from 2 ranks");
    }

    @ParameterizedTest
    @CsvSource({"latency, 8", "bandwidth, 200000"})
    void theBenchmarkRuns(String test, String size) throws Exception {
        MpjJob run = MpjJob.of(
                2,
                "posix",
                MpjBenchmarks.extractProgram().toString(),
                test,
                "mpj",
                size,
                "0",
                "true",
                "PT0S",
                "PT0S",
                "");
        assertThat(run.out()).as(run.err()).contains("\"level\":\"mpj\"", "\"domain\":\"posix\"", "\"median\":");
    }
}
