package io.jbtl.bootstrap.directory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class DirectoryBootstrapTest {
    private static final Duration FOR_EVER = Duration.ofSeconds(Long.MAX_VALUE);
    private static final byte[] DATA = {1, 2, 3};

    @TempDir
    Path folder;

    private Bootstrap open(int rank, int size) {
        return DirectoryBootstrapFactory.open(new JobDirectory(folder).environment(rank, size))
                .orElseThrow();
    }

    private Bootstrap openWith(String variable, String value) {
        Map<String, String> environment = new HashMap<>(new JobDirectory(folder).environment(0, 3));
        environment.put(variable, value);
        return DirectoryBootstrapFactory.open(environment).orElseThrow();
    }

    @Test
    void aThousandOpensStayInStepAndLeaveOneFileARank() throws Exception {
        List<Callable<String>> ranks = IntStream.range(0, 3)
                .<Callable<String>>mapToObj(rank -> () -> openRepeatedly(rank))
                .toList();
        try (var threads = Executors.newCachedThreadPool()) {
            for (Future<String> id : threads.invokeAll(ranks)) {
                assertThat(id.get()).isNotEmpty().isEqualTo(open(0, 3).jobId());
            }
        }
        assertThat(folder.toFile().list()).containsOnly("id", "modex-0-999", "modex-1-999", "modex-2-999");
    }

    private String openRepeatedly(int rank) {
        String id = open(rank, 3).jobId();
        Modex previous = null;
        for (int round = 0; round < 1000; round++) {
            try (Bootstrap bootstrap = open(rank, 3)) {
                Modex modex = bootstrap.exchange((rank + "/" + round).getBytes(UTF_8), Duration.ofSeconds(30));
                for (int peer = 0; peer < 3; peer++) {
                    assertThat(modex.get(peer)).asString(UTF_8).isEqualTo(peer + "/" + round);
                }
                if (previous != null) {
                    assertThat(previous.get(2)).asString(UTF_8).isEqualTo("2/" + (round - 1));
                }
                previous = modex;
            }
        }
        return id;
    }

    @Test
    void aRankThatExitedUnheardFailsTheExchangeAtOnce() {
        new JobDirectory(folder).markExited(2, "exited with status 3");
        assertThatThrownBy(() -> open(0, 3).exchange(DATA, FOR_EVER))
                .isInstanceOf(BtlException.class)
                .hasMessageContaining("rank 2 exited with status 3 before it published");
    }

    @Test
    void aRankMayExitOnceItHasPublished() {
        var directory = new JobDirectory(folder);
        directory.publish(1, 0, ModexFile.encode(2, new byte[0]));
        directory.markExited(1, "");
        assertThat(open(0, 2).exchange(DATA, FOR_EVER).get(1)).isEmpty();
    }

    @Test
    void aTimeoutNamesTheMissingRank() {
        new JobDirectory(folder).publish(1, 0, ModexFile.encode(4, DATA));
        assertThatThrownBy(() -> open(0, 4).exchange(DATA, Duration.ofMillis(20)))
                .hasMessageContainingAll("rank 2 and 1 more published no addresses", "20 ms");
    }

    @Test
    void theFirstAbortEndsTheWaitAndGivesTheStatus() {
        new JobDirectory(folder).markAborted(0, "rank 1 aborted the job: no input");
        new JobDirectory(folder).markAborted(1, "rank 0 aborted the job: rank 1 is dead");
        assertThat(new JobDirectory(folder).abortStatus()).hasValue(0);
        assertThatThrownBy(() -> open(0, 2).exchange(DATA, FOR_EVER)).hasMessage("rank 1 aborted the job: no input");
    }

    @Test
    void everyTruncationAndEveryFlippedByteIsRefused() {
        byte[] good = ModexFile.encode(2, DATA);
        assertThat(ModexFile.decode(1, 2, good)).isEqualTo(DATA);
        for (int i = 0; i < good.length; i++) {
            byte[] flipped = good.clone();
            flipped[i] ^= (byte) 0x80;
            for (byte[] bad : List.of(flipped, Arrays.copyOf(good, i), Arrays.copyOf(good, good.length + 1 + i))) {
                assertThatThrownBy(() -> ModexFile.decode(1, 2, bad))
                        .isInstanceOf(BtlException.class)
                        .hasMessageContaining("rank 1");
            }
        }
    }

    @Test
    void oversizeDataIsRefusedOnBothSides() throws Exception {
        assertThatThrownBy(() -> open(0, 2).exchange(new byte[ModexFile.MAX_DATA + 1], FOR_EVER))
                .isInstanceOf(IllegalArgumentException.class);
        Files.write(folder.resolve("modex-1-0"), Arrays.copyOf(ModexFile.encode(2, DATA), ModexFile.MAX_FILE + 9));
        assertThatThrownBy(() -> open(0, 2).exchange(DATA, FOR_EVER)).hasMessageContaining("rank 1 is damaged");
    }

    @Test
    void nodesComeFromTheEnvironment() {
        assertThat(DirectoryBootstrapFactory.open(Map.of())).isEmpty();
        assertThat(open(0, 3).oneMachine()).isTrue();
        Bootstrap spread = openWith("JBTL_NODES", "4, 4,7");
        assertThat(IntStream.range(0, 3).map(spread::node)).containsExactly(4, 4, 7);
        assertThat(spread.oneMachine()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "JBTL_RANK, 3",
        "JBTL_RANK, -1",
        "JBTL_RANK, ''",
        "JBTL_SIZE, two",
        "JBTL_SIZE, 2000000000",
        "JBTL_NODES, '0,1'",
        "JBTL_NODES, '0,a,1'",
        "JBTL_JOB_DIR, /no/such/folder"
    })
    void aBadVariableIsNamed(String variable, String value) {
        assertThatThrownBy(() -> openWith(variable, value))
                .isInstanceOf(BtlException.class)
                .hasMessageContaining(variable + " must");
    }
}
