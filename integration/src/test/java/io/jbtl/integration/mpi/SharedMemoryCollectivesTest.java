package io.jbtl.integration.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import io.jbtl.tck.LocalJob;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The collectives that go through a node's shared memory, on both providers. */
@Tag("slow")
class SharedMemoryCollectivesTest {
    private static final String COUNTER = "shared_memory_collectives";

    private static LocalJob job(int size, String provider) {
        return LocalJob.of(size)
                .set("btl", provider)
                .set(
                        provider.equals("uct") ? "btl_uct_memory_domains" : "btl_nio_modules",
                        provider.equals("uct") ? "posix" : "sm")
                .set("mpi_coll_sm_after", 0);
    }

    private static void run(LocalJob job, Consumer<Mpi> program) {
        job.run(btl -> {
            try (Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
                mpi.world().barrier();
                program.accept(mpi);
                assertThat(mpi.counters().get(COUNTER)).isGreaterThan(1);
            }
        });
    }

    /** The counts lie round the sizes of a line and of a slot. */
    @ParameterizedTest
    @CsvSource({
        "2,uct,1", "4,nio,2", "3,nio,1", "5,uct,1", "8,nio,1", "6,uct,2", "7,nio,3", "2,jvm,1", "5,jvm,1", "6,jvm,2"
    })
    void giveTheFormulasResults(int size, String provider, int nodes) {
        LocalJob job = job(size, provider)
                .placement(rank -> rank % nodes)
                .set("mpi_coll_sm_slot_size", "1k")
                .set("mpi_coll_sm_split_size", "2k")
                .set("mpi_coll_in_place_size", "1k");
        run(job, mpi -> {
            CollectiveChecks.check(mpi.world(), true, 0, 1, 28, 29, 255, 256, 257, 3001);
            assertThat(mpi.counters().get("in_place_collectives") > 0).isEqualTo(provider.equals("jvm"));
        });
    }

    @ParameterizedTest
    @CsvSource({"2,uct,500", "3,uct,500", "6,uct,500", "2,jvm,1000", "6,jvm,1000"})
    void sumToTheSameBitsAsMessagesDo(int size, String provider, int longest) {
        run(job(size, provider).set("mpi_coll_in_place_size", "1k"), mpi -> {
            for (int count : new int[] {1, longest}) {
                Span terms = Span.of(
                        new Random(mpi.world().rank()).doubles(count, -1e9, 1e9).toArray());
                double[] shared = new double[count];
                double[] byMessages = new double[count];
                mpi.world().allreduce(terms, Span.of(shared), Op.SUM);
                mpi.world().iallreduce(terms, Span.of(byMessages), Op.SUM).await();
                assertThat(shared).isEqualTo(byMessages);
            }
        });
    }

    @Test
    void letARootRunAheadOfSlowMembers() {
        run(job(3, "nio"), mpi -> {
            for (int round = 0; round < 1000; round++) {
                int[] data = new int[round % 7 == 0 ? 500 : 1];
                data[data.length - 1] = mpi.world().rank() == 1 ? round : -1;
                mpi.world().bcast(Span.of(data), 1);
                assertThat(data[data.length - 1]).isEqualTo(round);
            }
        });
    }

    @Test
    void failOnEveryMemberIfTheirSizesDisagree() {
        run(job(3, "uct"), mpi -> {
            Team world = mpi.world();
            Team doomed = world.duplicate();
            doomed.barrier();
            Span data = Span.of(new int[world.rank() == 1 ? 2 : 1]);
            assertThatThrownBy(() -> doomed.allreduce(data, data, Op.SUM))
                    .isInstanceOf(BtlException.class)
                    .hasMessageContaining("sizes");
            world.barrier();
        });
    }

    @Test
    void goOnAfterAnOperationHasThrown() {
        run(job(3, "uct"), mpi -> {
            int[] sum = {1};
            Op faulty = new Op(
                    (_, _, _) -> {
                        throw new ArithmeticException("no sum");
                    },
                    true,
                    1);
            assertThatThrownBy(() -> mpi.world().allreduce(Span.of(sum), Span.of(new int[1]), faulty))
                    .hasMessageContaining("no sum");
            mpi.world().allreduce(Span.of(sum), Span.of(sum), Op.SUM);
            assertThat(sum).containsExactly(3);
        });
    }

    @Test
    void giveTheirMemoryBackWithTheTeam() {
        run(job(2, "uct"), mpi -> {
            for (int life = 0; life < 40; life++) {
                try (Team team = mpi.world().duplicate()) {
                    team.barrier();
                }
            }
            assertThat(mpi.counters().get("shared_memory_teams"))
                    .as("more than a rank may have at once")
                    .isEqualTo(41);
        });
    }

    /** Rank 0 owns the memory. */
    @ParameterizedTest
    @CsvSource({"0,POSIX_RINGS", "2,POSIX_RINGS", "0,NIO_SM"})
    void endWhenAMemberIsKilled(int victim, ForcedTransport transport) {
        var result = JobLaunch.of(3, Survivors.class, "" + victim)
                .options("--keep-going")
                .over(transport)
                .run();
        assertThat(result.lines()).as(result.toString()).containsExactly("lost " + victim, "lost " + victim);
        assertThat(result.err()).doesNotContain("AssertionError");
    }

    public static final class Survivors {
        public static void main(String[] args) {
            try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
                for (int round = 0; round < 1000; round++) {
                    if (round == 100 && mpi.world().rank() == Integer.parseInt(args[0])) {
                        assertThat(mpi.counters().get(COUNTER)).isPositive();
                        Runtime.getRuntime().halt(9);
                    }
                    mpi.world().allreduce(Span.of(new long[1]), Span.of(new long[1]), Op.SUM);
                }
            } catch (PeerException e) {
                System.out.println("lost " + e.rank());
            }
        }
    }

    @Test
    void aMemberThatCannotLendItsMemoryMakesAllCopyThroughTheSlots() {
        run(job(3, "jvm"), mpi -> {
            try (Arena arena = Arena.ofConfined()) {
                long[] terms = LongStream.range(0, 10_000).toArray();
                long[] sums = new long[terms.length];
                Span in = mpi.world().rank() == 1
                        ? Span.of(arena.allocateFrom(ValueLayout.JAVA_LONG, terms), ValueLayout.JAVA_LONG)
                        : Span.of(terms);
                mpi.world().allreduce(in, Span.of(sums), Op.SUM);
                assertThat(sums)
                        .isEqualTo(LongStream.of(terms).map(term -> 3 * term).toArray());
                assertThat(mpi.counters().get("in_place_collectives")).isZero();
            }
        });
    }

    /** Rank 1 is still combining its share when rank 0's team is revoked, and would write that share to rank 0's output. */
    @Test
    void aReductionThatHasThrownIsNoLongerWrittenTo() {
        var combining = new CompletableFuture<Void>();
        var ended = new CompletableFuture<Void>();
        job(2, "jvm").run(btl -> {
            try (Mpi mpi = Mpi.open(btl, Threading.MULTIPLE)) {
                Team team = mpi.world().duplicate();
                team.barrier();
                long[] out = new long[10_000];
                Op slowOnRank1 = new Op(
                        (_, _, _) -> {
                            if (team.rank() == 1 && combining.complete(null)) {
                                LockSupport.parkNanos(300_000_000);
                            }
                        },
                        true,
                        1);
                Runnable allreduce = () -> team.allreduce(Span.of(new long[out.length]), Span.of(out), slowOnRank1);
                if (team.rank() == 1) {
                    var _ = catchThrowable(allreduce::run);
                    ended.complete(null);
                } else {
                    var _ = combining.thenRunAsync(team::revoke);
                    var _ = catchThrowable(allreduce::run);
                    Arrays.fill(out, -1);
                    ended.get(30, TimeUnit.SECONDS);
                    assertThat(Arrays.stream(out).distinct()).containsExactly(-1L);
                }
            }
        });
    }
}
