package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.launch.Command.Result;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples with which pages of the manual open do what those show. */
@Tag("slow")
class ExamplesTest {
    @TempDir
    Path folder;

    private Result run(String example, List<Object> options) throws Exception {
        Path source = Checkout.ROOT.resolve("examples/" + example);
        return new Command(folder, Checkout.SCRIPT, "run", options, source)
                .mayBuild()
                .run();
    }

    @Test
    void everyThreadIsHeard() throws Exception {
        assertThat(run("ManyThreads.java", List.of("-n", 2)).succeeded().lines())
                .hasSize(2)
                .allMatch(line -> line.endsWith("from 10000 threads, whose numbers add up to 50005000"));
    }

    @Test
    void theRanksWriteOneFile() throws Exception {
        assertThat(run("OpenMpiFile.java", List.of("-n", 4)).succeeded()).isEmpty();
        ByteBuffer written = ByteBuffer.wrap(Files.readAllBytes(folder.resolve("numbers")));
        assertThat(written.order(ByteOrder.nativeOrder()).asIntBuffer())
                .isEqualTo(IntBuffer.wrap(new int[] {0, 1, 2, 3, 4, 5, 6, 7}));
    }

    @Test
    void theDeadlockIsFound() throws Exception {
        Result checked = run("MpjDeadlock.java", List.of("-n", 2, "--check"));
        assertThat(checked.status()).isNotZero();
        assertThat(checked.err()).contains("--check found a deadlock", "MpjDeadlock.java:15");
    }
}
