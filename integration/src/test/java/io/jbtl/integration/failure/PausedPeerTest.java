package io.jbtl.integration.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Endpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Stopped ranks and cut networks under the default timeouts. These take half a minute, so each job opens a layer for each of
 * several paths, all meet the same fate, and the jobs run side by side.
 */
@Tag("slow")
public class PausedPeerTest {
    /** Longer than the default timeouts of silence and of closing. */
    private static final Duration PAUSE = Duration.ofSeconds(33);

    private static final Duration REPORTED_WITHIN = Duration.ofSeconds(30);

    /** By then the peer's kernel has vouched for it. */
    private static final Duration PROBED_AFTER = Duration.ofSeconds(12);

    private static final String WARNING = "rank 1 does not answer, but its process lives";

    private static final List<Map<String, String>> ON_ONE_MACHINE = List.of(
            Map.of(),
            Map.of("btl_uct_memory_domains", "tcp"),
            Map.of("btl", "nio"),
            Map.of("btl", "nio", "btl_nio_modules", "tcp", "btl_nio_tcp_tls", "true"));

    /** The two namespaces would otherwise find shared memory. */
    private static final List<Map<String, String>> ACROSS_MACHINES = List.of(
            Map.of(
                    "btl_uct_memory_domains",
                    "^posix,sysv,cma",
                    "btl_nio_modules",
                    "tcp",
                    "btl_nio_tcp_devices",
                    "link1"),
            Map.of(
                    "btl_uct_memory_domains",
                    "tcp",
                    "btl_uct_tcp_devices",
                    "link1",
                    "btl_nio_tcp_devices",
                    "link1,link2"),
            Map.of(
                    "btl_uct_memory_domains",
                    "tcp",
                    "btl_uct_tcp_connect_mode",
                    "endpoint",
                    "btl_uct_connection_domains",
                    "nio_tcp",
                    "btl_uct_tcp_devices",
                    "link1"));

    private static final Map<String, CompletableFuture<JobResult>> JOBS = new HashMap<>();

    @BeforeAll
    static void startAll() {
        JOBS.put("here", start(JobLaunch.of(2, PausedPeerTest.class, "stop")));
        for (String fate : List.of("stop", "cut", "stop-and-cut")) {
            JOBS.put(fate, start(JobLaunch.onTwoLinks("1gbit", PausedPeerTest.class, fate)));
        }
    }

    private static CompletableFuture<JobResult> start(JobLaunch job) {
        return CompletableFuture.supplyAsync(job::run, task -> new Thread(task).start());
    }

    @ParameterizedTest
    @CsvSource({"here, 4", "stop, 3"})
    void aStoppedRankIsNamedAndNeitherMessagesNorClosingGiveItUp(String job, int paths) {
        JobResult result = JOBS.get(job).join().assertSuccess();
        assertThat(result.lines()).as("%s", result).hasSize(2 * paths).containsOnly("answered", "closed");
        assertThat(result.err()).contains(WARNING, "closing still waits");
    }

    /** The second network still reaches the peer's kernel, which must not hide the cut. */
    @Test
    void aCutOfTheNetworkInUseIsReportedInTime() {
        JobResult result = JOBS.get("cut").join().assertSuccess();
        assertThat(result.lines()).as("%s", result).hasSize(3).containsOnly("lost in time");
        assertThat(result.err()).doesNotContain(WARNING);
    }

    @Test
    void soIsACutToARankThatIsStopped() {
        JobResult result = JOBS.get("stop-and-cut").join().assertSuccess();
        assertThat(result.lines()).as("%s", result).hasSize(3).containsOnly("lost in time");
        assertThat(result.err()).contains(WARNING);
    }

    @Test
    void uctsTimeoutGovernsOurTcpAndEndsAStoppedRank() {
        JobLaunch.of(2, PausedPeerTest.class, "timeout").run().assertSuccess();
    }

    public static void main(String[] args) throws Exception {
        FileNotes.postProcess();
        String fate = args[0];
        List<Map<String, String>> paths = fate.equals("timeout")
                ? List.of(Map.of("btl", "nio", "btl_nio_modules", "tcp", "btl_uct_peer_timeout", "3s"))
                : System.getenv("JBTL_NODES") == null ? ON_ONE_MACHINE : ACROSS_MACHINES;
        List<Btl> layers = open(paths);
        List<Btl> closing = fate.equals("stop") ? open(paths) : List.of();
        RankSupport.barrier();
        if (RankSupport.rank() == 1) {
            follow(fate, layers, closing);
        } else if (fate.equals("stop")) {
            outlastPause(layers, closing);
        } else {
            try {
                loseRankOne(fate, layers);
            } finally {
                FileNotes.signal(1, "CONT");
                FileNotes.post("done", 0);
            }
        }
    }

    /** Opens a layer on each path, and connects the two ranks. */
    private static List<Btl> open(List<Map<String, String>> paths) {
        List<Btl> layers = new ArrayList<>();
        for (Map<String, String> path : paths) {
            Params.Builder params = Params.builder().isolated().set("btl", "^memory");
            path.forEach(params::set);
            Btl btl = Btl.builder().params(params.build()).open();
            Endpoint peer = btl.context(0).endpoint(1 - btl.rank());
            RankSupport.await(btl.context(0), "wire-up", () -> peer.state() == Endpoint.State.READY);
            layers.add(btl);
        }
        return layers;
    }

    private static void follow(String fate, List<Btl> layers, List<Btl> closing) throws InterruptedException {
        for (int i = 0; i < 9000 && !FileNotes.has("done"); i++) {
            Thread.sleep(10);
        }
        if (fate.equals("stop")) {
            for (Btl btl : layers) {
                btl.context(0).endpoint(0).send(0, 0, new byte[0], 0, 0);
                btl.close();
            }
            closing.forEach(Btl::close);
        }
    }

    private static void outlastPause(List<Btl> layers, List<Btl> closing) throws Exception {
        FileNotes.signal(1, "STOP");
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> steps = new ArrayList<>();
            for (Btl btl : closing) {
                steps.add(threads.submit(() -> {
                    btl.close();
                    System.out.println("closed");
                }));
            }
            Thread.sleep(PAUSE);
            FileNotes.signal(1, "CONT");
            FileNotes.post("done", 0);
            for (Btl btl : layers) {
                boolean[] answered = {false};
                btl.context(0).onReceive(0, _ -> answered[0] = true);
                RankSupport.await(btl.context(0), "the answer", () -> answered[0]);
                System.out.println("answered");
                btl.close();
            }
            for (Future<?> step : steps) {
                step.get();
            }
        }
    }

    private static void loseRankOne(String fate, List<Btl> layers) throws Exception {
        if (!fate.equals("cut")) {
            FileNotes.signal(1, "STOP");
        }
        if (fate.equals("stop-and-cut")) {
            Thread.sleep(PROBED_AFTER);
            dropPackets("link2", "203.0.113.2");
        }
        if (fate.endsWith("cut")) {
            dropPackets("link1", "198.51.100.2");
        }
        long start = System.nanoTime();
        Set<Btl> left = new HashSet<>(layers);
        for (Btl btl : layers) {
            btl.context(0).onPeerFailure(failure -> {
                if (fate.equals("timeout")) {
                    assertThat(failure).hasMessageContaining("btl_uct_peer_timeout");
                }
                left.remove(btl);
                System.out.println("lost in time");
            });
        }
        while (!left.isEmpty() && System.nanoTime() - start < REPORTED_WITHIN.toNanos()) {
            layers.forEach(btl -> btl.context(0).progress());
            Thread.sleep(20);
        }
        assertThat(left).as("the layers that still wait").isEmpty();
    }

    /** No error tells of this cut: the packets go to a hardware address that nobody has. */
    private static void dropPackets(String link, String peer) throws Exception {
        var ip = new ProcessBuilder("ip", "neigh", "replace", peer, "lladdr", "02:00:00:00:00:01", "dev", link);
        assertThat(ip.inheritIO().start().waitFor()).isZero();
    }
}
