package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Long queues, huge messages, and what a message allocates. */
class ScaleTest {
    private static final int MANY = 100_000;

    @Test
    void aHundredThousandSendsAreReceivedLastFirstInBoundedMemory() {
        try (var job = new Jobs.Stepped(Jobs.plain(2), 2)) {
            int[] numbers = IntStream.range(0, MANY + 250).toArray();
            List<Request> requests = new ArrayList<>();
            for (int tag = 0; tag < MANY; tag++) {
                requests.add(job.world(0).isend(Span.of(numbers, tag, 250), 1, tag));
            }
            job.settle();
            assertThat(job.counter(1, "unexpected_messages")).isEqualTo(MANY);
            assertThat(job.counter(1, "unexpected_bytes_peak")).isBetween(900_000L, 1L << 20);
            int[] room = new int[250];
            for (int tag = MANY - 1; tag >= 0; tag--) {
                job.finish(job.world(1).irecv(Span.of(room), 0, tag));
                assertThat(Arrays.mismatch(room, 0, 250, numbers, tag, tag + 250))
                        .isEqualTo(-1);
            }
            job.finish(requests);
            job.settle();
            assertThat(job.world(0).isend(Span.of(room), 1, 0).isDone())
                    .as("the credit is back")
                    .isTrue();
        }
    }

    /** A search of the queue would take 10^10 steps, far beyond the patience of the job. */
    @Test
    void aHundredThousandReceivesAreMatchedLastFirst() {
        try (var job = new Jobs.Stepped(Jobs.plain(2), 2)) {
            int[] rooms = new int[MANY];
            List<Request> requests = new ArrayList<>();
            for (int tag = 0; tag < MANY; tag++) {
                requests.add(job.world(1).irecv(Span.of(rooms, tag, 1), 0, tag));
            }
            for (int tag = MANY - 1; tag >= 0; tag--) {
                requests.add(job.world(0).isend(Span.of(new int[] {tag}), 1, tag));
            }
            job.finish(requests);
            assertThat(rooms).isEqualTo(IntStream.range(0, MANY).toArray());
        }
    }

    @Test
    @Tag("slow")
    void aMessageMayBeLargerThanTwoGibibytes() {
        long size = (1L << 31) + 12_345;
        try (var job = new Jobs.Stepped(Jobs.plain(2), 2);
                Arena arena = Arena.ofConfined()) {
            // One buffer, sent onto itself a little lower, needs half the memory of two.
            MemorySegment all = arena.allocate(size + 8);
            long[] marks = {0, 1L << 30, (1L << 31) - 4, size - 8};
            for (long mark : marks) {
                all.set(ValueLayout.JAVA_LONG_UNALIGNED, mark + 8, ~mark);
            }
            Request receive = job.world(1).irecv(Span.of(all, 0, size), 0, 0);
            job.finish(job.world(0).isend(Span.of(all, 8, size), 1, 0), receive);
            assertThat(receive.status().bytes()).isEqualTo(size);
            for (long mark : marks) {
                assertThat(all.get(ValueLayout.JAVA_LONG_UNALIGNED, mark)).isEqualTo(~mark);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void blockingCallsAllocateNothing(Threading threading) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Jobs.run(Jobs.plain(2), threading, mpi -> {
            Team world = mpi.world();
            Span[] spans = {Span.of(new double[1]), Span.of(new byte[300]), Span.of(ByteBuffer.allocateDirect(20_000))};
            Span sum = Span.of(new double[1]);
            Status status = Status.create();
            int peer = 1 - world.rank();
            int rounds = 600;
            long least = Long.MAX_VALUE;
            for (int pass = 0; pass < 4; pass++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int tag = pass * rounds; tag < (pass + 1) * rounds; tag++) {
                    Span span = spans[tag % spans.length];
                    if (peer == 1) {
                        world.send(span, peer, tag);
                        world.probe(peer, tag, status);
                        world.recv(span, peer, tag);
                    } else {
                        world.recv(span, peer, Team.ANY_TAG, status);
                        world.ssend(span, peer, tag);
                    }
                    world.allreduce(spans[0], sum, Op.MAX);
                    world.barrier();
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least)
                    .as("bytes in %d rounds, where one object a round would be 16 each", rounds)
                    .isLessThan(4L * rounds);
        });
    }

    /** A quadratic search would take ten minutes. */
    @Test
    @Timeout(120)
    void wildcardsBehindABacklogAndCancellingInReverseAreLinear() {
        int count = 400_000;
        Jobs.run(Jobs.plain(2), mpi -> {
            Team world = mpi.world();
            Span one = Span.of(new int[1]);
            Request[] sends = new Request[world.rank() == 1 ? 2 * count : count];
            if (world.rank() == 1) {
                Arrays.setAll(sends, i -> world.isend(one, 0, i / count));
                world.send(Span.empty(), 0, 2);
            } else {
                world.recv(Span.empty(), 1, 2);
                Status status = Status.create();
                for (int i = 0; i < 2 * count; i++) {
                    world.recv(one, Team.ANY_SOURCE, 1 - i / count, status);
                }
                Arrays.setAll(sends, _ -> world.issend(one, 1, 3));
                Arrays.asList(sends).reversed().forEach(Request::cancel);
            }
            mpi.awaitAll(sends);
            assertThat(Arrays.stream(sends).filter(Request::isCancelled).count())
                    .isEqualTo(world.rank() == 1 ? 0 : count);
            world.barrier();
        });
    }

    @Test
    @Tag("slow")
    void aCollectiveMayExceedTwoGibibytes() {
        long words = (1L << 28) + 1001;
        long[] marks = {0, (1L << 28) - 1, 1L << 28, words - 1};
        Jobs.run(Jobs.plain(2).set("btl_memory_max_send_size", 1 << 20), mpi -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment memory = arena.allocate(ValueLayout.JAVA_LONG, words);
                for (long mark : marks) {
                    memory.setAtIndex(
                            ValueLayout.JAVA_LONG, mark, mark + mpi.world().rank());
                }
                Span all = Span.of(memory, ValueLayout.JAVA_LONG);
                mpi.world().allreduce(all, all, Op.SUM);
                for (long mark : marks) {
                    assertThat(memory.getAtIndex(ValueLayout.JAVA_LONG, mark)).isEqualTo(2 * mark + 1);
                }
            }
        });
    }
}
