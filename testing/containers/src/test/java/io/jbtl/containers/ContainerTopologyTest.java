package io.jbtl.containers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Four ranks on two nodes, laid out in different ways, must each time find the best transport that works. */
@Tag("slow")
class ContainerTopologyTest {
    private static final String SHARED_MEMORY = "posix/memory wired up through null";
    private static final String TCP = "tcp/eth0 wired up through null";
    private static final String LOOPBACK = "tcp/lo wired up through null";

    /** Asks for UCX's tcp between the nodes. */
    private static ContainerJob onUcxTcp() {
        return fourOnTwo(AllToAllRank.class).everyRank(rank -> rank.mca("btl_uct_memory_domains", "any,tcp"));
    }

    static ContainerJob fourOnTwo(Class<?> main, String... arguments) {
        return ContainerJob.of(main, arguments)
                .ranks(4)
                .nodes(2)
                .timeout(Duration.ofSeconds(60))
                .everyRank(rank -> rank.jvmOption("-XX:TieredStopAtLevel=1").jvmOption("-XX:+UseSerialGC"));
    }

    static Path recentUcx() {
        String home = System.getenv("JBTL_TEST_UCX_HOME");
        assumeTrue(home != null, "JBTL_TEST_UCX_HOME does not name a second UCX; scripts/test sets it");
        return Path.of(home);
    }

    @Test
    void sharedMemoryWithinANodeAndTcpBetween() {
        List<RankResult> ranks = fourOnTwo(AllToAllRank.class).run();
        assertNioRoutes(ranks, (from, to) -> neighbours(from, to) ? "posix/memory" : "tcp/eth0");
        assertThat(ranks.get(0).out().lines())
                .contains("nio_tcp sent " + 2 * AllToAllRank.MESSAGES)
                .noneMatch(line -> line.startsWith("tcp sent"));
    }

    /** As in Kubernetes, the ranks have only an index and an address, and must find out who shares a node. */
    @Test
    void ranksMeetAtAnAddressWithNoFolder() {
        ContainerJob job = fourOnTwo(AllToAllRank.class)
                .everyRank(rank -> rank.env("JBTL_JOB_DIR", "")
                        .env("JBTL_NODES", "")
                        .env("JBTL_RANK", "")
                        .env("JBTL_ROOT", "node0:29500")
                        .env("JBTL_SECRET", "a secret of this test\n"));
        for (int index = 0; index < 4; index++) {
            String text = Integer.toString(index);
            job.rank(index, rank -> rank.env("JOB_COMPLETION_INDEX", text));
        }
        assertNioRoutes(job.run(), (from, to) -> neighbours(from, to) ? "posix/memory" : "tcp/eth0");
    }

    @Test
    void ucxsTcpServesWhereItIsNamed() {
        assertRoutes(onUcxTcp().run(), (from, to) -> neighbours(from, to) ? SHARED_MEMORY : TCP);
    }

    @Test
    void theSameInEndpointMode() {
        List<RankResult> ranks = onUcxTcp()
                .everyRank(rank -> rank.mca("btl_uct_connect_mode", "endpoint"))
                .run();
        assertRoutes(ranks, (from, to) -> neighbours(from, to) ? SHARED_MEMORY : "tcp/eth0 wired up through tcp");
    }

    @Test
    void neighboursThatShareOnlyIpcFallBackToTcp() {
        assertRoutes(onUcxTcp().sharing(Namespace.IPC).run(), (from, to) -> neighbours(from, to) ? LOOPBACK : TCP);
    }

    @Test
    void neighboursThatShareOnlyPidsFallBackToTcp() {
        assertRoutes(onUcxTcp().sharing(Namespace.PID).run(), (from, to) -> neighbours(from, to) ? LOOPBACK : TCP);
    }

    @Test
    void aNetworkThatDoesNotReachThePeerIsPassedOver() {
        assertRoutes(
                onUcxTcp().sideNetwork(0).run(),
                (from, to) -> neighbours(from, to) ? SHARED_MEMORY : from < 2 ? "tcp/eth1 wired up through null" : TCP);
    }

    @Test
    void nodesWithDifferentUcxVersionsAndTuningFiles(@TempDir Path directory) throws IOException {
        Path recent = recentUcx();
        Path first = Files.writeString(
                directory.resolve("first.properties"),
                "btl_uct_tcp_eager_limit = 1k\nbtl_uct_memory_domains = posix,tcp\n");
        Path second = Files.writeString(
                directory.resolve("second.conf"), "btl_uct_tcp_eager_limit = 2k\nbtl_uct_memory_domains = sysv,tcp\n");
        ContainerJob job = fourOnTwo(AllToAllRank.class);
        for (int rank = 0; rank < 2; rank++) {
            job.rank(rank, setup -> setup.env("JBTL_UCX_HOME", "").tune(first));
            job.rank(rank + 2, setup -> setup.ucxHome(recent).tune(second));
        }
        List<RankResult> ranks = job.run();

        assertRoutes(
                ranks,
                (from, to) ->
                        !neighbours(from, to) ? TCP : from < 2 ? SHARED_MEMORY : "sysv/memory wired up through null");
        assertThat(ranks.get(0).out())
                .contains("library /", "eager limit to 2: 1024\n")
                .doesNotContain(recent.toString());
        assertThat(ranks.get(2).out()).contains("library " + recent);
    }

    /** The two versions' default queues differ in size, and a send from the larger to the smaller would crash. */
    @Test
    void neighboursWithDifferentUcxVersionsShareMemoryOnlyIfTheirQueuesAgree() {
        Path recent = recentUcx();
        List<RankResult> ranks = onUcxTcp()
                .rank(0, setup -> setup.env("UCX_MM_FIFO_SIZE", "64"))
                .rank(1, setup -> setup.ucxHome(recent))
                .rank(2, setup -> setup.env("UCX_MM_FIFO_SIZE", "256"))
                .rank(3, setup -> setup.ucxHome(recent))
                .run();
        assertRoutes(ranks, (from, to) -> !neighbours(from, to) ? TCP : from < 2 ? LOOPBACK : SHARED_MEMORY);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nioDoesTheSameAndPassesOverANetworkThatDoesNotReachThePeer(boolean tls) {
        // TLS rules out uct by itself.
        var job = fourOnTwo(AllToAllRank.class)
                .sideNetwork(0)
                .everyRank(rank -> rank.mca(tls ? "btl_nio_tcp_tls" : "btl", tls ? "true" : "nio"));
        assertNioRoutes(
                job.run(),
                (from, to) ->
                        neighbours(from, to) ? "sm/memory" : (tls ? "tls" : "tcp") + (from < 2 ? "/eth1" : "/eth0"));
    }

    @Test
    void ranksThatHaveUctUseItAmongThemselvesAndNioWithTheOthers() {
        var job = onUcxTcp().rank(3, rank -> rank.mca("btl", "nio"));
        List<RankResult> ranks = job.run();
        assertNioRoutes(
                ranks, (from, to) -> !neighbours(from, to) ? "tcp/eth0" : from < 2 ? "posix/memory" : "sm/memory");
        assertThat(ranks.get(0).out().lines())
                .contains("tcp sent " + AllToAllRank.MESSAGES, "nio_tcp sent " + AllToAllRank.MESSAGES);
    }

    private static void assertNioRoutes(List<RankResult> ranks, BiFunction<Integer, Integer, String> expected) {
        for (RankResult rank : ranks) {
            for (int peer = 0; peer < ranks.size(); peer++) {
                if (peer != rank.rank()) {
                    assertThat(rank.out()).contains("to " + peer + ": " + expected.apply(rank.rank(), peer) + " ");
                }
            }
        }
    }

    private static boolean neighbours(int from, int to) {
        return from / 2 == to / 2;
    }

    /** Checks each endpoint's own account against the counters of the modules. */
    private static void assertRoutes(List<RankResult> ranks, BiFunction<Integer, Integer, String> expected) {
        for (RankResult rank : ranks) {
            List<String> lines = rank.out().lines().toList();
            Map<String, Integer> sent = new TreeMap<>();
            for (int peer = 0; peer < ranks.size(); peer++) {
                if (peer != rank.rank()) {
                    String route = expected.apply(rank.rank(), peer);
                    // Neighbours also reach each other on eth0, which they take if loopback has been slow to answer.
                    assertThat(lines)
                            .as("rank %d", rank.rank())
                            .containsAnyOf(
                                    "to " + peer + ": " + route, "to " + peer + ": " + route.replace(LOOPBACK, TCP));
                    sent.merge(route.substring(0, route.indexOf('/')), AllToAllRank.MESSAGES, Integer::sum);
                }
            }
            sent.forEach((module, count) ->
                    assertThat(lines).as("rank %d", rank.rank()).contains(module + " sent " + count));
        }
    }
}
