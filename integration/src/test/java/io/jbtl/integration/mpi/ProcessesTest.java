package io.jbtl.integration.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.Btl;
import io.jbtl.spi.PeerException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The MPI core between real processes. */
@Tag("slow")
class ProcessesTest {
    private static final List<ForcedTransport> TWO =
            List.of(ForcedTransport.POSIX_RINGS, ForcedTransport.TCP, ForcedTransport.NIO_SM, ForcedTransport.NIO_TCP);
    private static final Map<String, ?> TINY = Map.of(
            "btl_nio_sm_eager_limit",
            32,
            "btl_nio_sm_max_send_size",
            128,
            "btl_nio_sm_ring_size",
            1024,
            "btl_nio_tcp_eager_limit",
            32,
            "btl_nio_tcp_max_send_size",
            128,
            "btl_uct_eager_limit",
            32,
            "btl_uct_max_send_size",
            128,
            "mpi_eager_credit",
            500,
            "mpi_team_cache",
            true);

    @TestFactory
    Stream<DynamicTest> threeRanks() {
        return new CaseMatrix(3)
                .add("messages", ForcedTransport.MAIN, (btl, transport) -> messages(btl, transport, 3_000_000))
                .add(
                        "messages with tiny limits",
                        ForcedTransport.MAIN,
                        TINY,
                        (btl, transport) -> messages(btl, transport, 20_000))
                .add("allocated memory", TWO, ProcessesTest::allocatedMemory)
                .add("collectives", TWO, (btl, _) -> collectives(btl, false, 2, 7000))
                .add("collectives with tiny limits", TWO, TINY, (btl, _) -> collectives(btl, true, 1, 40))
                .add("a peer that closes", TWO, (btl, _) -> peerCloses(btl))
                .tests();
    }

    private static byte[] pattern(int size, int rank) {
        byte[] bytes = new byte[size];
        new Random(size + rank).nextBytes(bytes);
        return bytes;
    }

    /** All sizes go round a ring at once, at a priority level, and are received last first. */
    private static void messages(Btl btl, ForcedTransport transport, int largest) {
        int[] sizes = {0, 1, 8, 31, 32, 33, 129, 8000, 8192, 8193, 16_385, largest};
        try (Mpi mpi = Mpi.open(btl, Threading.MULTIPLE);
                Team team = mpi.world().iduplicate(3).team()) {
            int next = (team.rank() + 1) % team.size();
            int previous = (team.rank() + team.size() - 1) % team.size();
            List<Request> sends = new ArrayList<>();
            for (int size : sizes) {
                sends.add(team.isend(Span.of(pattern(size, team.rank())), next, size));
            }
            for (int i = sizes.length - 1; i >= 0; i--) {
                byte[] room = new byte[sizes[i]];
                assertThat(team.recv(Span.of(room), i % 2 == 0 ? previous : Team.ANY_SOURCE, sizes[i]))
                        .isEqualTo(sizes[i]);
                assertThat(Arrays.mismatch(room, pattern(sizes[i], previous))).isEqualTo(-1);
            }
            sends.forEach(Request::await);
            transport.assertCarried(btl.context(0).endpoint(next, 3).route());
            team.barrier();
        }
    }

    private static void allocatedMemory(Btl btl, ForcedTransport transport) {
        try (Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
            Team world = mpi.world();
            MemorySegment memory = mpi.allocate(400_000);
            Span part = Span.of(memory, 24, 300_000);
            for (int round = 0; round < 5; round++) {
                byte[] heap = pattern(300_000, round);
                if (world.rank() == 0) {
                    memory.asSlice(24).copyFrom(MemorySegment.ofArray(heap));
                    world.send(part, 1, 0);
                    world.send(part, 2, 0);
                } else {
                    byte[] room = new byte[heap.length];
                    world.recv(world.rank() == 1 ? part : Span.of(room), 0, 0);
                    byte[] got = world.rank() == 1 ? memory.asSlice(24, 300_000).toArray(ValueLayout.JAVA_BYTE) : room;
                    assertThat(Arrays.mismatch(got, heap)).isEqualTo(-1);
                }
            }
            boolean reads = world.rank() == 1 || (world.rank() == 2 && transport.hasRings());
            assertThat(mpi.counters().get("rdma_receives") > 0).isEqualTo(reads);
            mpi.free(memory);
            // It goes once the readers have agreed, which they do in their progress.
            mpi.progressUntil(() -> !memory.scope().isAlive());
            world.barrier();
        }
    }

    private static void collectives(Btl btl, boolean cached, int... counts) {
        try (Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
            CollectiveChecks.onEveryTeam(mpi, cached, counts);
        }
    }

    private static void peerCloses(Btl btl) {
        try (Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
            Team world = mpi.world();
            world.barrier();
            if (world.rank() == 0) {
                assertThatThrownBy(() -> world.recv(Span.empty(), 1, 0)).hasMessageContaining("rank 1 has closed");
                assertThatThrownBy(() -> world.recv(Span.empty(), Team.ANY_SOURCE, 0))
                        .hasMessageContaining("has closed");
                assertThat(world.recv(Span.of(new int[1]), 2, 1)).isEqualTo(4);
            } else {
                world.send(Span.of(new int[1]), 0, 1);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSIX_RINGS", "TCP"})
    void survivorsOfAKilledRankGetErrorsAndMakeANewTeam(ForcedTransport transport) {
        var result = JobLaunch.of(3, Survivors.class)
                .options("--keep-going")
                .over(transport)
                .run();
        assertThat(result.lines())
                .as(result.toString())
                .containsExactly("the survivors' sum is 2", "the survivors' sum is 2");
    }

    public static final class Survivors {
        public static void main(String[] args) {
            try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
                Team world = mpi.world();
                long[] sum = {1};
                assertThatThrownBy(() -> {
                            for (int round = 0; round < 1000; round++) {
                                if (RankSupport.rank() == 1 && round == 100) {
                                    Runtime.getRuntime().halt(9);
                                }
                                world.allreduce(Span.of(new long[1]), Span.of(new long[1]), Op.SUM);
                            }
                        })
                        .isInstanceOfSatisfying(
                                PeerException.class, e -> assertThat(e.rank()).isEqualTo(1));
                try (Team rest = world.create(0, 2)) {
                    rest.allreduce(Span.of(sum), Span.of(sum), Op.SUM);
                }
                System.out.println("the survivors' sum is " + sum[0]);
            }
        }
    }

    @Test
    void theSolverAgreesWithItsSerialResult() {
        var result = JobLaunch.of(
                        3, Checkout.ROOT.resolve("examples/Poisson.java").toString(), "50")
                .run()
                .assertSuccess();
        assertThat(result.out()).contains("3 ranks solved a 50 x 50 grid", "agrees with the serial solution");
    }
}
