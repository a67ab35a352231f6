package io.jbtl.integration.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import io.jbtl.integration.harness.UcxVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * What {@code scripts/soak} runs. Its name keeps it out of the ordinary suite. Each UCX version takes half of a part, and ranks in one JVM come on top.
 */
class Soak {
    private static final UcxVersion[] VERSIONS = UcxVersion.values();
    private static final long PERCENT = Long.getLong("jbtl.soak.percent", 100);
    private static final long SEED = Long.getLong("jbtl.soak.seed", 1);
    private static final int MOST_VICTIMS = 15;
    private static final Duration DEADLINE = Duration.ofMinutes(30);

    private static long shareOf(long full, int shares) {
        return Math.ceilDiv(full * PERCENT, 100L * shares);
    }

    /** Shares the messages out so that each path takes a similar time. */
    static long messagesOver(ForcedTransport transport, long all) {
        int perMille = transport.hasRings() ? 312 : transport.domain().endsWith("tcp") ? 6 : 20;
        return Math.ceilDiv(all * perMille, 1000);
    }

    @Test
    void messages() {
        runPair("messages", shareOf(1_000_000_000, VERSIONS.length), true);
    }

    @Test
    void opens() {
        runPair("opens", shareOf(1000, VERSIONS.length), false);
    }

    private static void runPair(String part, long count, boolean optimized) {
        for (UcxVersion ucx : VERSIONS) {
            run(
                    ucx + " UCX",
                    JobLaunch.of(2, SoakRanks.class, part, String.valueOf(count), "processes")
                            .ucx(ucx),
                    optimized);
        }
        run(
                "one JVM",
                JobLaunch.of(2, SoakRanks.class, part, String.valueOf(count), "jvm")
                        .sharingJvms("all"),
                optimized);
    }

    private static void run(String what, JobLaunch launch, boolean optimized) {
        launch.options(ProcessFootprint.JVM_OPTIONS).deadline(DEADLINE);
        JobResult result = (optimized ? launch.optimized() : launch).run().assertSuccess();
        result.lines().forEach(line -> System.out.println(what + ", " + line));
    }

    @Test
    void kills() throws IOException {
        int jobs = VERSIONS.length * ForcedTransport.ALL.size();
        long victims = shareOf(200, jobs);
        List<Long> all = new ArrayList<>();
        for (UcxVersion ucx : VERSIONS) {
            for (ForcedTransport transport : ForcedTransport.ALL) {
                for (long left = victims; left > 0; left -= MOST_VICTIMS) {
                    all.addAll(kill(ucx, transport, (int) Math.min(left, MOST_VICTIMS), SEED << 32 | all.size()));
                }
            }
        }
        all.sort(null);
        System.out.printf(
                "%d kills were reported after %d ms at the median and %d ms at most; the deadline is %d ms%n",
                all.size(), all.get(all.size() / 2) / 1000, all.getLast() / 1000, SoakKills.PEER_TIMEOUT.toMillis());
    }

    private static List<Long> kill(UcxVersion ucx, ForcedTransport transport, int victims, long seed)
            throws IOException {
        List<Path> files = sharedFiles();
        JobResult result = JobLaunch.of(
                        victims + SoakKills.FIRST_VICTIM, SoakKills.class, transport.name(), String.valueOf(seed))
                .options("--keep-going")
                .ucx(ucx)
                .deadline(DEADLINE)
                .run();
        String what = ucx + " UCX, " + transport;
        List<Long> delays = numbersAfter(SoakKills.NOTICED, result);
        assertThat(delays).withFailMessage(() -> what + ": " + result).hasSize(victims);
        assertThat(result.lines())
                .withFailMessage(() -> what + ": " + result)
                .contains("rank 0 closed", "rank 1 closed");
        assertThat(result.err().lines().filter(line -> line.contains("SIGKILL")))
                .hasSize(victims);
        assertThat(creatorsOfSegments()).doesNotContainAnyElementsOf(numbersAfter(SoakKills.PROCESS, result));
        assertThat(files).as("the files in /dev/shm").containsAll(sharedFiles());
        System.out.println(what + ": " + victims + " kills reported, no shared memory left; "
                + numbersAfter(SoakKills.BLOCKED, result).size() + " blocked UCT's shared queue");
        return delays;
    }

    private static List<Long> numbersAfter(String prefix, JobResult result) {
        return result.lines().stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> Long.parseLong(line.substring(prefix.length())))
                .toList();
    }

    private static List<Path> sharedFiles() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("/dev/shm"))) {
            return files.filter(file -> file.toString().matches(".*(ucx|jbtl-nio).*"))
                    .toList();
        }
    }

    private static List<Long> creatorsOfSegments() throws IOException {
        return Files.readAllLines(Path.of("/proc/sysvipc/shm")).stream()
                .skip(1)
                .map(line -> Long.parseLong(line.strip().split("\\s+", -1)[4]))
                .toList();
    }
}
