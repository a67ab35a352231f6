package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.Endpoint;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.memory.MemoryComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TeamsTest {
    private static LocalJob cached(int size, int limit) {
        return Jobs.plain(size).set("mpi_team_cache", true).set("mpi_team_cache_size", limit);
    }

    private static List<TeamRequest> start(Jobs.Stepped job, int level, int... members) {
        List<TeamRequest> requests = Arrays.stream(members)
                .mapToObj(rank -> job.world(rank).icreate(members, level))
                .toList();
        job.finish(requests);
        return requests;
    }

    private static List<Team> create(Jobs.Stepped job, int... members) {
        return start(job, Endpoint.NO_LEVEL, members).stream()
                .map(TeamRequest::team)
                .toList();
    }

    /** Creates a team, uses it and closes it, and returns whether rank 0 adopted it. */
    private static boolean hits(Jobs.Stepped job, int... members) {
        long before = job.counter(0, "team_cache_hits");
        List<Team> team = create(job, members);
        job.finish(team.stream().map(Team::ibarrier).toList());
        team.forEach(Team::close);
        return job.counter(0, "team_cache_hits") > before;
    }

    @Test
    void aHitCostsOneSmallAllreduceAndBuildsNothing() {
        try (var job = new Jobs.Stepped(cached(4, 2), 4)) {
            int[] members = {3, 0, 2, 1};
            hits(job, members);
            Map<String, Long> before = job.mpi(0).counters();
            long messages = job.messagesSent(0);
            assertThat(create(job, members).get(1).rank()).isEqualTo(1);
            Map<String, Long> change = new TreeMap<>(job.mpi(0).counters());
            change.replaceAll((name, value) -> value - before.get(name));
            change.entrySet()
                    .removeIf(entry -> entry.getValue() == 0 || entry.getKey().startsWith("unexpected"));
            assertThat(change).isEqualTo(Map.of("team_cache_hits", 1L, "team_agreements", 1L, "collective_rounds", 2L));
            assertThat(job.messagesSent(0) - messages).isEqualTo(2);
        }
    }

    @Test
    void identityIsACopyOfTheOrderedMembersAndTheLevel() {
        try (var job = new Jobs.Stepped(cached(3, 8), 3)) {
            int[] members = {0, 1};
            assertThat(hits(job, members)).isFalse();
            members[1] = 2;
            assertThat(hits(job, members)).isFalse();
            assertThat(hits(job, 1, 0)).isFalse();
            assertThat(start(job, 4, 0, 1).getFirst().team().level()).isEqualTo(4);
            assertThat(job.counter(0, "team_cache_hits")).isZero();
            assertThat(hits(job, 0, 1)).isTrue();
        }
    }

    @Test
    void aLiveOrReservedTeamIsNeverHandedOutTwice() {
        try (var job = new Jobs.Stepped(cached(2, 8), 2)) {
            hits(job, 0, 1);
            int[] both = {0, 1};
            List<TeamRequest> all = Stream.of(0, 0, 1, 1)
                    .map(rank -> job.world(rank).icreate(both, Endpoint.NO_LEVEL))
                    .toList();
            job.finish(all);
            assertThat(job.counter(0, "team_cache_hits")).isEqualTo(1);
            assertThat(hits(job, 0, 1)).isFalse();
            all.get(0).team().isend(Span.empty(), 1, 0);
            job.settle();
            assertThat(all.get(3).team().iprobe(0, 0, Status.create())).isFalse();
            assertThat(all.get(2).team().iprobe(0, 0, Status.create())).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"fifo,false", "lfu,true"})
    void evictionFollowsThePolicyAndProgressReturnsTheId(String policy, boolean popularStays) {
        try (var job = new Jobs.Stepped(cached(4, 2).set("mpi_team_cache_eviction", policy), 4)) {
            hits(job, 0, 1);
            assertThat(hits(job, 0, 1)).isTrue();
            hits(job, 0, 2);
            hits(job, 0, 3);
            assertThat(job.mpi(0).counters())
                    .containsEntry("team_cache_evictions", 1L)
                    .containsEntry("team_ids_in_use", 4L);
            job.settle();
            assertThat(job.counter(0, "team_ids_in_use")).isEqualTo(3);
            assertThat(hits(job, 0, 1)).isEqualTo(popularStays);
            assertThat(hits(job, 0, 1)).as("after the caches disagreed").isTrue();
            assertThat(job.counter(1, "team_cache_misses")).isEqualTo(popularStays ? 1 : 2);
        }
    }

    private static TeamRequest withId(Jobs.Stepped job, int rank, long id) {
        return job.world(rank).icreate(new int[] {0, 1}, Endpoint.NO_LEVEL, id);
    }

    @Test
    void withNoAgreementAHitSendsNothingAndMayRunAheadOfItsPeers() {
        try (var job = new Jobs.Stepped(cached(2, 0).set("mpi_team_cache_agreement", false), 2)) {
            job.onAll(rank -> withId(job, rank, 7))
                    .forEach(request -> request.team().close());
            for (int life = 0; life < 3; life++) {
                long messages = job.messagesSent(0);
                try (Team team = withId(job, 0, 7).team()) {
                    assertThat(job.messagesSent(0)).isEqualTo(messages);
                    assertThatThrownBy(() -> withId(job, 0, 7)).hasMessageContaining("id 7 is still open");
                    team.isend(Span.empty(), 1, life);
                    job.settle();
                }
            }
            for (int life = 0; life < 3; life++) {
                try (Team team = withId(job, 1, 7).team()) {
                    Status status = Status.create();
                    assertThat(team.iprobe(0, Team.ANY_TAG, status)).isTrue();
                    assertThat(status.tag()).isEqualTo(life);
                }
            }
            assertThat(job.mpi(1).counters()).containsEntry("team_builds", 1L).containsEntry("team_cache_hits", 3L);
        }
    }

    @Test
    void withNoAgreementACreateWaitsForTheLastLifesOperations() {
        try (var job = new Jobs.Stepped(cached(2, 0).set("mpi_team_cache_agreement", false), 2)) {
            List<TeamRequest> first = job.onAll(rank -> withId(job, rank, 7));
            Request receive = first.get(0).team().irecv(Span.empty(), 1, 0);
            first.get(0).team().close();
            TeamRequest next = withId(job, 0, 7);
            job.settle();
            assertThat(next.isDone()).isFalse();
            first.get(1).team().isend(Span.empty(), 0, 0);
            job.finish(List.of(receive, next));
            assertThat(next.team().size()).isEqualTo(2);
        }
    }

    @Test
    void membersMustAgreeOnTheIdAndOnTheVote() {
        try (var job = new Jobs.Stepped(cached(2, 8).set(1, "mpi_team_cache_agreement", false), 2)) {
            job.onAll(rank -> withId(job, rank, rank))
                    .forEach(request -> assertThatThrownBy(request::team).hasMessageContaining("its id"));
            job.onAll(rank -> withId(job, rank, 1))
                    .forEach(request ->
                            assertThatThrownBy(request::team).hasMessageContaining("mpi_team_cache_agreement"));
        }
    }

    @Test
    void aFailedVoteReturnsTheReservedTeam() {
        try (var job = new Jobs.Stepped(cached(2, 8), 2)) {
            hits(job, 0, 1);
            var requests = job.onAll(rank -> job.world(rank).icreate(new int[] {rank, 1 - rank}, Endpoint.NO_LEVEL));
            requests.forEach(
                    request -> assertThatThrownBy(request::team).hasMessageContaining("disagree on its ranks"));
            assertThat(hits(job, 0, 1)).isTrue();
        }
    }

    @Test
    void ranksThatDisagreeOnVotingAllGetAnError() {
        try (var job = new Jobs.Stepped(cached(3, 8).set(2, "mpi_team_cache", false), 3)) {
            for (TeamRequest request : start(job, Endpoint.NO_LEVEL, 0, 1, 2)) {
                assertThatThrownBy(request::team).hasMessageContaining("set it alike on all ranks");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noMessageOfAnEarlierLifeMatchesInTheNext(boolean cache) {
        try (var job = new Jobs.Stepped(Jobs.plain(2).set("mpi_team_cache", cache), 2)) {
            List<Team> old = create(job, 0, 1);
            old.get(0).isend(Span.empty(), 1, 0);
            Request offered = old.get(0).issend(Span.empty(), 1, 0);
            job.settle();
            old.get(1).close();
            job.settle();
            // Without the cache, rank 1 has given the id to the new team by the time this message comes.
            if (cache) {
                old.get(0).isend(Span.empty(), 1, 0);
                old.get(0).close();
            }
            List<Team> next = create(job, 0, 1);
            if (!cache) {
                old.get(0).isend(Span.empty(), 1, 0);
            }
            job.settle();
            assertThat(next.get(1).iprobe(Team.ANY_SOURCE, Team.ANY_TAG, Status.create()))
                    .isFalse();
            assertThat(job.mpi(1).counters())
                    .containsEntry("dropped_messages", 3L)
                    .containsEntry("team_cache_hits", cache ? 1L : 0L);
            assertThatThrownBy(offered::await).hasMessageContaining("closed the team");
            assertThatThrownBy(old.get(1)::barrier).hasMessageContaining("team is closed");
        }
    }

    @Test
    void aClosedTeamFinishesWhatIsPending() {
        try (var job = new Jobs.Stepped(cached(2, 8), 2)) {
            List<Team> team = create(job, 0, 1);
            int[] room = {0};
            Request receive = team.get(0).irecv(Span.of(room), 1, 0);
            team.get(0).close();
            job.finish(team.get(1).isend(Span.of(new int[] {5}), 0, 0), receive);
            team.get(1).close();
            assertThat(room).containsExactly(5);
            assertThat(hits(job, 0, 1)).isTrue();
        }
    }

    @Test
    void theIdOfATeamWithAFailedMemberIsRetired() {
        MemoryComponent memory = new MemoryComponent();
        try (var job = new Jobs.Stepped(LocalJob.of(2).component(memory).set("mpi_team_cache", true), 2)) {
            Team team = create(job, 0, 1).getFirst();
            memory.kill(1);
            job.forget(1);
            job.settle();
            team.close();
            job.settle();
            assertThat(job.mpi(0).counters())
                    .containsEntry("team_ids_retired", 1L)
                    .containsEntry("team_ids_in_use", 1L);
        }
    }

    @Test
    void aTeamOutlivesTheGenerationsOfItsId() {
        try (var job = new Jobs.Stepped(cached(1, 1), 1)) {
            for (int life = 0; life < 33_000; life++) {
                try (Team team = job.world(0).duplicate()) {
                    Request send = team.isend(Span.empty(), 0, life);
                    team.recv(Span.empty(), 0, life);
                    send.await();
                }
            }
            assertThat(job.mpi(0).counters())
                    .containsEntry("team_builds", 2L)
                    .containsEntry("team_ids_retired", 1L)
                    .containsEntry("topology_builds", 1L);
        }
    }

    @Test
    void splitOrdersByKeyAndLeavesOutNoColor() {
        Jobs.run(Jobs.harsh(5, 3), mpi -> {
            int me = mpi.world().rank();
            try (Team team = mpi.world().split(me == 2 ? Team.NO_COLOR : 7, me < 2 ? 1 : 0)) {
                if (me == 2) {
                    assertThat(team).isNull();
                } else {
                    assertThat(IntStream.range(0, 4).map(team::worldRank)).containsExactly(3, 4, 0, 1);
                    try (Team nested = team.split(team.rank() % 2, 0)) {
                        assertThat(nested.worldRank(1)).isEqualTo(team.rank() % 2);
                    }
                }
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"fifo", "lfu"})
    void overlappingTeamsWithACacheOfTwoDoNotDeadlock(String policy) {
        int[][] shapes = {{0, 1, 2}, {2, 3, 4}, {4, 0}, {1, 3}, {0, 1, 2, 3, 4}, {3, 1, 0}};
        LocalJob job = Jobs.harsh(5, 8)
                .set("mpi_team_cache", true)
                .set("mpi_team_cache_size", 2)
                .set("mpi_team_cache_eviction", policy);
        Jobs.run(job, mpi -> {
            Team world = mpi.world();
            Random same = new Random(1);
            for (int round = 0; round < 60; round++) {
                List<TeamRequest> requests = Stream.generate(() -> shapes[same.nextInt(shapes.length)])
                        .limit(2)
                        .filter(members -> Arrays.stream(members).anyMatch(rank -> rank == world.rank()))
                        .map(members -> world.icreate(members, Endpoint.NO_LEVEL))
                        .toList();
                for (TeamRequest request : requests) {
                    try (Team team = request.team()) {
                        int[] sum = {world.rank()};
                        team.allreduce(Span.of(sum), Span.of(sum), Op.SUM);
                        assertThat(sum[0])
                                .isEqualTo(IntStream.range(0, team.size())
                                        .map(team::worldRank)
                                        .sum());
                    }
                }
            }
            world.barrier();
            Map<String, Long> counters = mpi.counters();
            assertThat(List.of("team_cache_hits", "team_cache_misses", "team_cache_evictions"))
                    .allMatch(name -> counters.get(name) > 0);
        });
    }
}
