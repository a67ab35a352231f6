package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.PeerException;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.memory.MemoryComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailureTest {
    private static void assertBlames(Request request, int rank) {
        assertThatThrownBy(request::await)
                .isInstanceOfSatisfying(
                        PeerException.class, e -> assertThat(e.rank()).isEqualTo(rank));
    }

    @Test
    void aDeadPeerFailsExactlyTheRequestsThatNeedIt() {
        MemoryComponent memory = new MemoryComponent();
        try (var job = new Jobs.Stepped(LocalJob.of(3).component(memory), 3)) {
            Team world = job.world(0);
            Span large = Span.of(new byte[100_000]);
            job.world(1).isend(Span.of(new int[] {7}), 0, 1);
            job.world(1).isend(large, 0, 2);
            List<Request> doomed = new ArrayList<>(List.of(
                    world.irecv(large, 1, 0), world.irecv(large, Team.ANY_SOURCE, 0), world.isend(large, 1, 0)));
            Request spared = world.irecv(large, 2, 0);
            job.settle();
            memory.kill(1);
            job.forget(1);
            job.finish(doomed);
            doomed.addAll(List.of(world.irecv(large, 1, 2), world.isend(Span.empty(), 1, 0), world.irecv(large, 1, 0)));
            doomed.forEach(request -> assertBlames(request, 1));
            assertThatThrownBy(() -> world.probe(1, 0, Status.create())).isInstanceOf(PeerException.class);
            assertThat(world.recv(large, 1, 1)).as("what had arrived in full").isEqualTo(4);
            job.finish(job.world(2).isend(large, 0, 0), spared);
            spared.await();
        }
    }

    @Test
    void aWildcardReceiveLearnsOfAMemberThatItNeverTalkedTo() {
        MemoryComponent memory = new MemoryComponent();
        try (var job = new Jobs.Stepped(LocalJob.of(3).component(memory), 3)) {
            memory.kill(2);
            job.forget(2);
            assertBlames(job.world(0).irecv(Span.empty(), Team.ANY_SOURCE, 0), 2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 40_000})
    void aCollectiveFailsOnEveryMemberWhereverOneDies(int count) {
        for (int victim = 0; victim < 6; victim++) {
            MemoryComponent memory = new MemoryComponent();
            try (var job = new Jobs.Stepped(LocalJob.of(6).component(memory), 6)) {
                memory.kill(victim);
                job.forget(victim);
                List<Request> requests = new ArrayList<>();
                for (int rank = 0; rank < 6; rank++) {
                    if (rank != victim) {
                        requests.add(
                                job.world(rank).iallreduce(Span.of(new int[count]), Span.of(new int[count]), Op.SUM));
                    }
                }
                job.finish(requests);
                for (Request request : requests) {
                    assertBlames(request, victim);
                }
            }
        }
    }

    @Test
    void aWrongSizeOrAThrowingOperationFailsThatCollectiveOnly() {
        try (var job = new Jobs.Stepped(Jobs.harsh(4, 0), 4)) {
            var sized = job.onAll(rank -> job.world(rank).ibcast(Span.of(new int[rank == 2 ? 50 : 60]), 0));
            assertThatThrownBy(sized.get(2)::await).hasMessageContaining("sent 240 bytes where this rank expected 200");
            assertThatThrownBy(sized.get(3)::await).hasMessageContaining("failed on another member");

            Op broken = new Op(
                    (_, _, _) -> {
                        throw new ArithmeticException("overflow");
                    },
                    true,
                    1);
            var reduced = job.onAll(rank ->
                    job.world(rank).ireduce(Span.of(new int[1]), Span.of(new int[1]), rank == 2 ? broken : Op.SUM, 0));
            assertThatThrownBy(reduced.get(2)::await).hasRootCauseMessage("overflow");
            assertThatThrownBy(reduced.get(0)::await).hasMessageContaining("failed on another member");

            int[][] sums = {{1}, {2}, {3}, {4}};
            job.onAll(rank -> job.world(rank).iallreduce(Span.of(sums[rank]), Span.of(sums[rank]), Op.SUM));
            assertThat(Arrays.stream(sums).map(sum -> sum[0])).containsOnly(10);
        }
    }

    @Test
    void closingFinishesSendsThatNobodyAwaitedAndFailsUnmatchedReceives() {
        byte[] data = Jobs.pattern(50_000, 0);
        Jobs.run(Jobs.harsh(2, 0), mpi -> {
            Team world = mpi.world();
            if (world.rank() == 0) {
                Request forgotten = world.irecv(Span.empty(), 1, 9);
                world.isend(Span.of(data), 1, 0);
                mpi.close();
                assertThatThrownBy(forgotten::await).hasMessageContaining("closed while");
                assertThatThrownBy(world::barrier).hasMessageContaining("this Mpi is closed");
            } else {
                byte[] room = new byte[data.length];
                world.recv(Span.of(room), 0, 0);
                assertThat(room).isEqualTo(data);
            }
        });
    }

    @Test
    void closingHasADeadlineThatNamesThePeer() {
        try (var job = new Jobs.Stepped(Jobs.plain(2), 2)) {
            Request send = job.world(0).issend(Span.empty(), 1, 0);
            assertThatThrownBy(job.mpi(0)::close).hasMessageContainingAll("mpi_close_timeout", "ranks [1]");
            assertThatThrownBy(send::await).hasMessageContaining("closed while");
            job.forget(0);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {221, 222, 223, 224, 225, 226, 227, 228, 229})
    void aPeerThatBreaksTheProtocolIsFailed(int tag) {
        try (var job = new Jobs.Stepped(Jobs.plain(2), 2)) {
            Request receive = job.world(0).irecv(Span.empty(), 1, 5);
            job.settle();
            job.btl(1).context(0).endpoint(0).send(tag, 5, new byte[3], 0, 3);
            job.finish(receive);
            assertThatThrownBy(receive::await).hasMessageContaining("belong to the MPI core");
        }
    }
}
