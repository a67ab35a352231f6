package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Endpoint;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.memory.MemoryComponent;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What survivors can do once a member has failed. */
class RecoveryTest {
    @Test
    void aCollectiveFailsAtOnceIfAMemberIsKnownDeadThoughAnotherStaysOut() {
        MemoryComponent memory = new MemoryComponent();
        try (var job = new Jobs.Stepped(LocalJob.of(4).component(memory), 4)) {
            Request receive = job.world(1).irecv(Span.empty(), 3, 0);
            memory.kill(3);
            job.forget(3);
            job.finish(receive);
            Request bcast = job.world(1).ibcast(Span.of(new int[1]), 0);
            job.finish(bcast);
            assertThatThrownBy(bcast::await).hasMessageContaining("rank 3 failed");
        }
    }

    @Test
    void aRevocationEndsEveryMembersWaitButNotTheAgreement() {
        Jobs.run(Jobs.harsh(6, 0), mpi -> {
            Team team = mpi.world().duplicate();
            if (team.rank() == 4) {
                team.revoke();
            }
            assertThatThrownBy(() -> team.recv(Span.empty(), (team.rank() + 1) % 6, 0))
                    .isInstanceOf(RevokedException.class);
            assertThat(team.isRevoked()).isTrue();
            assertThat(team.agree(~(1 << team.rank()))).isEqualTo(~0b111111);
            team.shrink().barrier();
        });
    }

    @Test
    void aRevocationSpreadsThroughMembersThatWereStillCreatingTheTeam() {
        for (int seed = 0; seed < 200; seed++) {
            try (var job = new Jobs.Stepped(Jobs.harsh(6, seed).set("btl_memory_delay_percent", 70), 6)) {
                List<TeamRequest> requests = IntStream.range(0, 6)
                        .mapToObj(rank -> job.world(rank).icreate(new int[] {0, 1, 2, 3, 4, 5}, Endpoint.NO_LEVEL))
                        .toList();
                Random random = new Random(seed);
                int first = 0;
                for (int steps = 0; !requests.get(first).isDone(); steps++) {
                    assertThat(steps).isLessThan(100_000);
                    first = random.nextInt(6);
                    job.mpi(first).progress();
                }
                requests.get(first).team().revoke();
                job.finish(requests);
                for (int steps = 0; steps < 3000; steps++) {
                    job.mpi(steps % 6).progress();
                }
                assertThat(requests)
                        .as("seed %d", seed)
                        .allMatch(request -> request.team().isRevoked());
            }
        }
    }

    /** The victim dies after a random number of its messages, anywhere in the first agreement or just after. */
    @Test
    void survivorsShrinkToTheSameTeamWheneverAMemberDies() {

        for (int seed = 0; seed < 40; seed++) {
            int victim = seed % 4;

            Set<Group> groups = ConcurrentHashMap.newKeySet();
            Jobs.plain(5)
                    .set("btl_memory_kill_rank", victim)
                    .set("btl_memory_kill_within", 10)
                    .set("btl_memory_seed", seed)
                    .run(btl -> {
                        try (Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
                            Team team = mpi.world().shrink();
                            if (btl.rank() != victim) {
                                groups.add(team.group());
                            }
                            Team last = team.shrink().shrink();
                            assertThat(last.size()).isEqualTo(4);
                            last.barrier();
                        } catch (BtlException e) {
                            if (btl.rank() != victim) {
                                throw e;
                            }
                        }
                    });
            assertThat(groups).hasSize(1);
        }
    }

    @Test
    void aCallThatThrowsSomebodyElsesFaultHasLetGoOfItsBuffer() {
        try (var job = new Jobs.Stepped(Jobs.plain(2), 2)) {
            Request other = job.world(0).irecv(Span.empty(), 1, 1);
            other.whenDone(() -> {
                throw new IllegalStateException("from an action");
            });
            job.world(1).isend(Span.empty(), 0, 1);
            job.mpi(1).progress();
            int[] room = new int[1];
            assertThatThrownBy(() -> job.world(0).recv(Span.of(room), 1, 2)).hasMessageContaining("from an action");
            job.finish(job.world(1).isend(Span.of(new int[] {5}), 0, 2));
            job.settle();
            assertThat(room[0]).isZero();
            assertThat(job.world(0).iprobe(1, 2, Status.create())).isTrue();
        }
    }
}
