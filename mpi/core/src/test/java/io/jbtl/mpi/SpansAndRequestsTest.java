package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpansAndRequestsTest {
    private final Jobs.Stepped job = new Jobs.Stepped(Jobs.harsh(2, 5), 2);
    private final Team zero = job.world(0);
    private final Team one = job.world(1);

    @AfterEach
    void close() {
        job.close();
    }

    private void move(Span from, Span to) {
        Request[] both = {zero.isend(from, 1, 0), one.irecv(to, 0, 0)};
        job.finish(both);
        job.mpi(0).awaitAll(both);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 24, 1000})
    void bytesPassThroughEveryKindOfMemory(int bytes) {
        byte[] first = Jobs.pattern(bytes, 0);
        byte[] last = new byte[bytes];
        List<Span> chain = List.of(
                Span.of(first),
                Span.of(new short[bytes], 1, bytes / 2),
                Span.of(new char[bytes], 3, bytes / 2),
                Span.of(new int[bytes], 1, bytes / 4),
                Span.of(new float[bytes], 2, bytes / 4),
                Span.of(new long[bytes], 1, bytes / 8),
                Span.of(new double[bytes], 5, bytes / 8),
                Span.of(ByteBuffer.allocate(bytes + 9).position(3).limit(bytes + 3)),
                Span.of(ByteBuffer.allocateDirect(bytes + 1).position(1)),
                Span.of(Arena.ofAuto().allocate(bytes + 7), 7, bytes),
                Span.of(last));
        for (int i = 1; i < chain.size(); i++) {
            move(chain.get(i - 1), chain.get(i));
        }
        assertThat(last).isEqualTo(first);

        boolean[] flags = new boolean[bytes + 1];
        IntStream.range(0, bytes).forEach(i -> flags[i + 1] = first[i] < 0);
        boolean[] copy = new boolean[bytes + 1];
        move(Span.of(flags, 1, bytes), Span.of(copy, 1, bytes));
        assertThat(copy).isEqualTo(flags);
    }

    @Test
    void misuseIsRefusedWithItsCause() {
        Span data = Span.of(new int[3]);
        assertThatThrownBy(() -> Span.of(new int[2][2])).hasMessageContaining("int[][] is no span");
        assertThatThrownBy(() -> Span.of(new int[2], 1, 2)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> zero.send(data, 2, 0)).hasMessageContaining("rank 2 is outside");
        assertThatThrownBy(() -> zero.send(data, 1, Team.ANY_TAG)).hasMessageContaining("negative");
        assertThatThrownBy(() -> zero.recv(data, 1, -2)).hasMessageContaining("negative");
        assertThatThrownBy(() -> zero.recv(Span.of(ByteBuffer.allocate(1).asReadOnlyBuffer()), 1, 0))
                .hasMessageContaining("read-only");
        assertThatThrownBy(() -> zero.allgather(data, data)).hasMessageContaining("needs 24 bytes of output");
        assertThatThrownBy(() -> zero.alltoall(data, data)).hasMessageContaining("does not divide");
        assertThatThrownBy(() -> zero.allreduce(data, data, Op.MIN_LOC)).hasMessageContaining("width 2");
        assertThatThrownBy(() -> zero.gatherv(data, data, new long[] {3, 1}, new long[] {0, 3}, 0))
                .hasMessageContaining("the part of rank 1");
        assertThatThrownBy(() -> zero.create(0, 0)).hasMessageContaining("twice");
        assertThatThrownBy(() -> zero.create(1)).hasMessageContaining("only members");
        assertThatThrownBy(() -> zero.iduplicate(32)).hasMessageContaining("level 32");
        assertThatThrownBy(() -> zero.irecv(data, 1, 0).status()).hasMessageContaining("not done");
        assertThatThrownBy(() -> job.mpi(0).free(MemorySegment.NULL)).hasMessageContaining("did not allocate");
        assertThatThrownBy(() -> Mpi.open(job.btl(0), Threading.SINGLE)).hasMessageContaining("served no other");
    }

    @Test
    void anArenaThatClosesUnderARequestFailsItAndNothingElse() {
        for (boolean senders : new boolean[] {true, false}) {
            Arena arena = Arena.ofConfined();
            Span doomed = Span.of(arena.allocate(5000));
            Span sound = Span.of(new byte[5000]);
            Request send = zero.isend(senders ? doomed : sound, 1, 0);
            job.settle();
            Request receive = one.irecv(senders ? sound : doomed, 0, 0);
            arena.close();
            job.finish(send, receive);
            assertThatThrownBy(receive::await).hasMessageContaining(senders ? "could not read" : "could not be stored");
            if (senders) {
                assertThatThrownBy(send::await).hasMessageContaining("must stay readable");
            }
            move(sound, Span.of(new byte[5000]));
        }
    }

    @Test
    void aReceiveMayAskForItsSpanWhenItKnowsTheSize() {
        List<byte[]> rooms = new ArrayList<>();
        LongFunction<Span> room = size -> {
            rooms.add(new byte[(int) size]);
            return Span.of(rooms.getLast());
        };
        job.finish(
                one.irecv(room, 0, 0),
                zero.isend(Span.of(Jobs.pattern(5, 0)), 1, 0),
                zero.isend(Span.of(Jobs.pattern(777, 0)), 1, 0),
                one.irecv(room, 0, 0));
        assertThat(rooms).containsExactly(Jobs.pattern(5, 0), Jobs.pattern(777, 0));
    }

    @Test
    void awaitAnyAndWhenDoneReportTheRequestThatEnded() {
        Request[] requests = {null, one.irecv(Span.empty(), 0, 1), one.irecv(Span.empty(), 1, 2)};
        List<Integer> ended = new ArrayList<>();
        requests[1].whenDone(() -> ended.add(1));
        requests[2].whenDone(() -> ended.add(2));
        one.isend(Span.empty(), 1, 2);
        assertThat(job.mpi(1).awaitAny(requests)).isEqualTo(2);
        assertThat(requests[1].test()).isFalse();
        requests[2].whenDone(() -> ended.add(3));
        assertThat(ended).containsExactly(2, 3);
        assertThat(job.mpi(1).awaitAny(null, null)).isEqualTo(-1);
    }

    @Test
    void allocatedMemoryIsReadByTheReceiverOnceItHasAccess() {
        MemorySegment from = job.mpi(0).allocate(3000);
        MemorySegment to = job.mpi(1).allocate(3000);
        for (int round = 0; round < 3; round++) {
            from.copyFrom(MemorySegment.ofArray(Jobs.pattern(3000, round)));
            move(Span.of(from, 100, 2000), Span.of(to, 7, 2500));
            assertThat(to.asSlice(7, 2000).mismatch(from.asSlice(100, 2000))).isEqualTo(-1);
            job.settle();
        }
        assertThat(job.counter(1, "rdma_receives")).isBetween(2L, 3L);
    }
}
