package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs on a machine whose UCX is hidden, in namespaces of their own. */
@Tag("slow")
public class WithoutUcxTest {
    private static final String HIDE_UCX = """
            for library in $(/sbin/ldconfig -p | grep -o '/.*libucs.so.0$'); do mount --bind /dev/null "$library"; done
            """;

    @TempDir
    Path folder;

    /** Prints the route to each rank. With an argument, rank 0 first fills /dev/shm or is killed. */
    public static void main(String[] args) throws Exception {
        try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
            Team world = mpi.world();
            if (List.of(args).contains("fill")) {
                new ProcessBuilder("sh", "-c", "cat /dev/zero >>/dev/shm/full")
                        .start()
                        .waitFor();
            }
            Span out = Span.of(new double[100_000 * world.size()]);
            world.alltoall(out, Span.of(new double[100_000 * world.size()]));
            if (List.of(args).contains("halt")) {
                Runtime.getRuntime().halt(3);
            }
            for (int peer = 0; peer < world.rank(); peer++) {
                System.out.println(
                        world.rank() + " to " + peer + ": " + world.route(peer).domain());
            }
            world.barrier();
        }
    }

    @BeforeEach
    void assumeNamespaces() throws Exception {
        assumeTrue(
                new Command(folder, "unshare", "-rmn", "true").run().status() == 0, "this user cannot make namespaces");
    }

    private void assumeSystemUcx() throws Exception {
        assumeTrue(
                new Command(folder, "/sbin/ldconfig", "-p").run().out().contains("libucs.so.0"),
                "the system has no UCX");
    }

    private List<Object> jbtl() {
        // The kit's in-memory provider is on the class path, and would stand in for UCX. So would a UCX in the cache.
        return List.of("env", "JBTL_UCX_HOME=", "JBTL_CACHE=" + folder, "JBTL_MCA_btl=^memory", Command.jbtl());
    }

    private Command isolated(String setup, Object... words) throws IOException {
        return new Command(
                folder,
                "unshare",
                "-rmn",
                "bash",
                "-ec",
                "ip link set lo up\n" + setup + "\n\"$@\"",
                "-",
                jbtl(),
                List.of(words));
    }

    private static List<Object> job(Object... options) {
        return List.of(
                "run",
                "-n",
                3,
                "-XX:TieredStopAtLevel=1",
                "--api",
                "none",
                List.of(options),
                WithoutUcxTest.class.getName());
    }

    @Test
    void nioServesAndOneLineSaysSo() throws Exception {
        Command.Result result = isolated(HIDE_UCX, job()).run();
        assertThat(result.succeeded().lines()).hasSize(3).allMatch(line -> line.endsWith(": nio_sm"));
        assertThat(result.err().lines()).singleElement().asString().contains("using nio", "libucx0");
        assertThat(isolated(HIDE_UCX, "info", "--mca", "btl_nio_sm_ring_size", 5000)
                        .run()
                        .succeeded())
                .contains("nio [in use]: there is no UCX", "rings of 4096 bytes", "a quarter of a ring");
    }

    @Test
    void aBadSettingOfUctCausesNoFallback() throws Exception {
        assumeSystemUcx();
        assertThat(isolated("", job("--mca", "btl_uct_memory_domains", "absent"))
                        .run()
                        .failed(2))
                .contains("btl_uct_memory_domains");
    }

    @Test
    void ranksWithAndWithoutUcxWorkTogether() throws Exception {
        assumeSystemUcx();
        String ranks = """
                export JBTL_JOB_DIR=$(mktemp -d -p .) JBTL_SIZE=3
                JBTL_RANK=1 timeout 50 "$@" & JBTL_RANK=2 timeout 50 "$@" &
                """ + "JBTL_RANK=0 exec unshare -m bash -ec \"$HIDE\"'\"$@\"' - \"$@\"";
        Command job = isolated(
                        ranks, "rank", "--api", "none", "-XX:TieredStopAtLevel=1", WithoutUcxTest.class.getName())
                .env("HIDE", HIDE_UCX);
        assertThat(job.run().succeeded().lines())
                .containsExactlyInAnyOrder("1 to 0: nio_sm", "2 to 0: nio_sm", "2 to 1: posix");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mount -t tmpfs -o size=4k none /dev/shm | /dev/shm | is full
            true                                    | /absent  | is missing
            """)
    void anUnusableFolderFallsBackToTcpWithAWarning(String setup, String shared, String fault) throws Exception {
        Command.Result result = isolated(setup, job("--mca", "btl", "nio", "--mca", "btl_nio_sm_folder", shared))
                .run();
        assertThat(result.succeeded().lines()).hasSize(3).allMatch(line -> line.endsWith(": nio_tcp"));
        assertThat(result.err().lines()).singleElement().asString().contains("warning", shared + " " + fault);
    }

    @Test
    void aFolderThatFillsUpLaterCostsSpeedOnly() throws Exception {
        Command.Result result = isolated("mount -t tmpfs -o size=8m none /dev/shm", job("--mca", "btl", "nio"), "fill")
                .run();
        assertThat(result.succeeded().lines()).hasSize(3);
        assertThat(result.err().lines()).singleElement().asString().contains("get no ring");
    }

    @Test
    void ranksThatAreKilledLeaveNoFolder() throws Exception {
        String setup = "mount -t tmpfs none /dev/shm; trap 'ls /dev/shm' EXIT";
        Command.Result result =
                isolated(setup, job("--mca", "btl", "nio"), "halt").run();
        assertThat(result.failed(3)).contains("exited with status 3");
        assertThat(result.out()).isEmpty();
    }

    @Test
    void tcpRunsOverIpv6() throws Exception {
        assumeTrue(Files.exists(Path.of("/proc/net/if_inet6")), "this kernel has no IPv6");
        assertThat(isolated(
                                "",
                                job(
                                        "--mca",
                                        "btl",
                                        "nio",
                                        "--mca",
                                        "btl_nio_modules",
                                        "tcp",
                                        "--mca",
                                        "btl_nio_tcp_devices",
                                        "::1/128"))
                        .run()
                        .succeeded()
                        .lines())
                .hasSize(3)
                .allMatch(line -> line.endsWith(": nio_tcp"));
    }
}
