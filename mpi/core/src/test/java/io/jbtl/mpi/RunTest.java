package io.jbtl.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.Btl;
import io.jbtl.spi.PeerException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A job within this JVM, and the ways to wait in it. */
@Timeout(60)
class RunTest {
    @Test
    void eachRankGivesItsResultAndANestedJobIsItsOwn() {
        assertThat(Mpi.run(3, outer -> {
                    List<Integer> sizes =
                            Mpi.run(outer.rank() + 1, inner -> inner.objects().allreduce(1, Integer::sum));
                    return outer.objects().scan(sizes.getLast(), Integer::sum);
                }))
                .containsExactly(1, 3, 6);
        assertThatThrownBy(() -> Mpi.run(0, Team::rank)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void anExceptionEndsEveryRankAndNamesItsOwn() throws InterruptedException {
        var ended = new CountDownLatch(5);
        var bug = new IllegalStateException("a bug");
        assertThatThrownBy(() -> Mpi.run(5, team -> {
                    try (Team others = team.split(team.rank() == 2 ? 0 : 1, 0)) {
                        for (int i = 0; i < 100; i++) {
                            others.barrier();
                        }
                        team.barrier();
                        switch (team.rank()) {
                            case 0, 1 -> others.barrier();
                            case 2 -> throw bug;
                            case 3 -> team.ssend(Span.empty(), 4, 0);
                            default -> Thread.sleep(Duration.ofMinutes(5));
                        }
                        return null;
                    } catch (InterruptedException e) {
                        return null;
                    } finally {
                        ended.countDown();
                    }
                }))
                .isInstanceOfSatisfying(
                        RankFailedException.class, e -> assertThat(e.rank()).isEqualTo(2))
                .hasCause(bug);
        assertThat(ended.await(30, SECONDS)).isTrue();
    }

    @Test
    void aRankKeepsNoLayerThatItHasClosed() {
        Mpi.run(2, _ -> {
            Btl layer = Btl.open();
            var closed = new WeakReference<>(layer);
            layer.close();
            layer = null;
            System.gc();
            return assertThat(closed.refersTo(null)).isTrue();
        });
    }

    @Test
    void aRankThatWaitsForOneThatHasReturnedFails() {
        assertThatThrownBy(() -> Mpi.run(2, team -> team.rank() == 0 ? 0 : team.recv(Span.empty(), 0, 0)))
                .hasMessageStartingWith("rank 1 failed");
        for (boolean timed : List.of(false, true)) {
            assertThatThrownBy(() -> Mpi.run(2, team -> {
                        if (team.rank() == 0) {
                            return null;
                        }
                        Request never = team.irecv(Span.empty(), 0, 0);
                        return timed
                                ? never.await(Duration.ofDays(1))
                                : never.future().get();
                    }))
                    .hasRootCauseInstanceOf(PeerException.class);
        }
    }

    @Test
    void aFutureCompletesUnattendedAndItsStagesMayCommunicate() {
        Mpi.run(2, team -> {
            int peer = 1 - team.rank();
            int[] large = new int[1 << 18];
            CompletableFuture<Status> came = team.irecv(Span.of(large), peer, 1).future();
            CompletableFuture<Long> answered = came.thenApply(status -> {
                assertThat(Thread.currentThread().isVirtual()).isTrue();
                team.send(Span.of(new long[1]), status.source(), 2);
                return team.recv(Span.of(new long[1]), peer, 2);
            });
            // Had the message come already, the stage would run on this thread, and block it before its send.
            team.barrier();
            var _ = team.isend(Span.of(new int[large.length]), peer, 1).future().join();
            assertThat(answered.join()).isEqualTo(8);
            team.send(Span.of(new int[2]), peer, 3);
            assertThatThrownBy(team.irecv(Span.empty(), peer, 3).future()::join)
                    .hasCauseInstanceOf(TruncationException.class);
            return team.ibarrier().future().join();
        });
        Jobs.run(
                Jobs.plain(1),
                mpi -> assertThatThrownBy(mpi.world().ibarrier()::future).hasMessageContaining("MULTIPLE"));
    }

    @Test
    void asyncStagesMayWaitForEachOtherOnMoreRanksThanCores() {
        int ranks = Runtime.getRuntime().availableProcessors() + 2;
        assertThat(Mpi.run(
                        ranks,
                        team -> team.ibarrier()
                                .future()
                                .thenRunAsync(team::barrier)
                                .thenApplyAsync(_ -> team.objects().allreduce(1, Integer::sum))
                                .get()))
                .containsOnly(ranks);
    }

    @Test
    void aCancelledOrLateFutureWithdrawsItsRequestWhereMpiAllows() {
        Mpi.run(2, team -> {
            Request receive = team.irecv(Span.empty(), 1 - team.rank(), 0);
            assertThat(receive.await(Duration.ofMillis(20))).isFalse();
            assertThat(receive.future().cancel(false)).isTrue();
            assertThat(receive.isCancelled()).isTrue();
            assertThat(receive.await(Duration.ZERO)).isTrue();
            Request late = team.irecv(Span.empty(), 1 - team.rank(), 0);
            assertThatThrownBy(late.future().orTimeout(20, MILLISECONDS)::join)
                    .hasCauseInstanceOf(TimeoutException.class);
            assertThat(late.isCancelled()).isTrue();
            Request replaced = team.irecv(Span.empty(), 1 - team.rank(), 0);
            Status substitute = Status.create();
            assertThat(replaced.future()
                            .completeOnTimeout(substitute, 20, MILLISECONDS)
                            .get())
                    .isSameAs(substitute);
            assertThat(replaced.isCancelled()).isTrue();
            if (team.rank() == 1) {
                team.recv(Span.empty(), 0, 1);
            }
            CompletableFuture<Status> barrier = team.ibarrier().future();
            if (team.rank() == 0) {
                assertThat(barrier.cancel(true)).isFalse();
                team.send(Span.empty(), 1, 1);
            }
            return barrier.join();
        });
    }

    @Test
    void anInterruptWithdrawsWhatHasNotMatchedOnLeadersAndFollowers() {
        Jobs.run(Jobs.plain(2), Threading.MULTIPLE, mpi -> {
            Team team = mpi.world();
            int peer = 1 - team.rank();
            Request kept = team.irecv(Span.empty(), peer, 9);
            List<Runnable> waits = team.rank() == 1
                    ? List.of()
                    : List.of(
                            () -> team.recv(Span.empty(), peer, 0),
                            () -> team.ssend(Span.empty(), peer, 0),
                            () -> team.probe(peer, 0, Status.create()),
                            () -> mpi.awaitAny(kept));
            List<FutureTask<Boolean>> tasks = waits.stream()
                    .map(wait -> new FutureTask<>(() -> {
                        assertThatThrownBy(wait::run).isInstanceOf(OperationInterruptedException.class);
                        return Thread.interrupted();
                    }))
                    .toList();
            List<Thread> threads =
                    tasks.stream().map(Thread.ofPlatform()::start).toList();
            Thread.sleep(50);
            for (int i = threads.size() - 1; i >= 0; i--) {
                threads.get(i).interrupt();
                assertThat(tasks.get(i).get()).isTrue();
            }
            Thread.currentThread().interrupt();
            team.barrier();
            assertThat(Thread.interrupted()).isTrue();
            assertThat(team.iprobe(peer, 0, Status.create())).isFalse();
            team.send(Span.empty(), peer, 9);
            kept.await();
            assertThat(kept.isCancelled()).isFalse();
        });
    }

    @Test
    void aLayoutGivesItsFieldsAndNotItsPadding() {
        MemoryLayout particle = MemoryLayout.structLayout(
                JAVA_BYTE,
                MemoryLayout.paddingLayout(7),
                MemoryLayout.sequenceLayout(2, JAVA_DOUBLE),
                MemoryLayout.unionLayout(JAVA_INT, JAVA_BYTE),
                MemoryLayout.paddingLayout(4));
        Datatype type = Datatype.of(particle);
        assertThat(List.of(type.size(), type.extent())).containsExactly(21L, 32L);
        Mpi.run(2, team -> {
            MemorySegment items = Arena.ofAuto().allocate(particle, 3).fill((byte) (team.rank() == 0 ? 1 : 0));
            team.bcast(Span.of(items, 0, 3, type), 0);
            for (int at = 0; at < items.byteSize() && team.rank() == 1; at++) {
                assertThat(items.get(JAVA_BYTE, at) == 1).isEqualTo(at % 32 == 0 || (at % 32 >= 8 && at % 32 < 28));
            }
            double[] pair = {1, team.rank()};
            Span points = Span.of(pair, 0, 1, Datatype.of(MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE)));
            team.allreduce(points, points, Op.SUM);
            return assertThat(pair).containsExactly(2, 1);
        });
    }
}
