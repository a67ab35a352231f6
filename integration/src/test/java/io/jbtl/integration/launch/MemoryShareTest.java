package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks that share the memory of a cgroup, or of the machine. */
@Tag("slow")
public class MemoryShareTest {
    private static final int MIB = 1 << 20;

    @TempDir
    Path folder;

    /** Allocates the second argument's mebibytes, of which the first's stay alive, and prints its peak of resident ones. */
    @SuppressWarnings("ReachabilityFenceUsage") // It only keeps the data alive for the measurement.
    public static void main(String[] args) throws IOException {
        Object[] live = new Object[Integer.parseInt(args[0])];
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            live[i % live.length] = args[2].equals("direct") ? ByteBuffer.allocateDirect(MIB) : new byte[MIB];
        }
        String status = Files.readString(Path.of("/proc/self/status"));
        System.out.println(Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) >> 10);
        Reference.reachabilityFence(live);
    }

    /** Runs one rank of as many as leave each a share of about a gibibyte, and returns its peak in mebibytes. */
    private long peakAmongMany(int live, int allocated, String kind) throws Exception {
        long memory = ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getTotalMemorySize();
        assumeTrue(memory >= 8L << 30, "needs 8 GiB of memory");
        Command rank = new Command(
                        folder, Command.jbtl(), "rank", MemoryShareTest.class.getName(), live, allocated, kind)
                .env("SLURM_STEP_TASKS_PER_NODE", Math.ceilDiv(memory, 1L << 30) + "(x2),1");
        return Long.parseLong(rank.run().succeeded().strip());
    }

    @ParameterizedTest
    @ValueSource(strings = {"heap", "direct"})
    void garbageStaysWithinTheShare(String kind) throws Exception {
        // A thread keeps the bound, and overshoots if it alone is held up. So this takes the median of three runs.
        long[] peaks = new long[3];
        for (int i = 0; i < peaks.length; i++) {
            peaks[i] = peakAmongMany(100, 3000, kind);
        }
        Arrays.sort(peaks);
        assertThat(peaks[1]).as(Arrays.toString(peaks)).isLessThan(1024);
    }

    @Test
    void aRankThatNeedsMoreGetsIt() throws Exception {
        assertThat(peakAmongMany(1400, 1400, "heap")).isGreaterThan(1400);
    }

    @Test
    void aRankThatTheKernelKillsForMemoryIsNamedAsSuch() throws Exception {
        String own = Files.readString(Path.of("/proc/self/cgroup"));
        Matcher firstVersion = Pattern.compile(":memory:(.*)").matcher(own);
        boolean unified = !firstVersion.find();
        // In the unified hierarchy a group that has processes can have no children with limits.
        Path parent = Path.of(unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory" + firstVersion.group(1));
        assumeTrue(Files.isWritable(parent), "needs root, for a cgroup");
        Path group = Files.createDirectory(
                parent.resolve("jbtl-test-" + ProcessHandle.current().pid()));
        try {
            Files.writeString(group.resolve(unified ? "memory.max" : "memory.limit_in_bytes"), "400M");
            Files.writeString(group.resolve(unified ? "memory.swap.max" : "memory.swappiness"), "0");
            Command job = new Command(
                    folder,
                    "sh",
                    "-c",
                    "echo $$ >\"$0\" && exec \"$@\"",
                    group.resolve("cgroup.procs"),
                    Command.jbtl(),
                    "run",
                    "-n",
                    1,
                    "-Xmx2g",
                    MemoryShareTest.class.getName(),
                    1000,
                    1000,
                    "heap");
            assertThat(job.run().failed(137)).contains("rank 0", "killed it for lack of memory");
        } finally {
            Command.await("the cgroup's removal", () -> group.toFile().delete() || Files.notExists(group));
        }
    }
}
