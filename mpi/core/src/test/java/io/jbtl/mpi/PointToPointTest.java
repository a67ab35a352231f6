package io.jbtl.mpi;

import static io.jbtl.mpi.Jobs.pattern;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.tck.LocalJob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PointToPointTest {
    private static LocalJob job(boolean harsh) {
        return harsh ? Jobs.harsh(2, 1) : Jobs.plain(2);
    }

    @ParameterizedTest
    @CsvSource({"false,SINGLE", "true,SINGLE", "false,MULTIPLE", "true,MULTIPLE"})
    void echoesEverySize(boolean harsh, Threading threading) {
        Jobs.run(job(harsh), threading, mpi -> {
            Team world = mpi.world();
            for (int size : new int[] {0, 1, 4, 7, 8, 9, 16, 17, 32, 33, 200, 8176, 8192, 8193, 65_537, 200_000}) {
                byte[] room = new byte[size + 3];
                if (world.rank() == 0) {
                    world.send(Span.of(pattern(size, size)), 1, size);
                    assertThat(world.recv(Span.of(room), 1, size)).isEqualTo(size);
                    assertThat(room).isEqualTo(Arrays.copyOf(pattern(size, size), size + 3));
                } else {
                    Status status = Status.create();
                    world.probe(Team.ANY_SOURCE, Team.ANY_TAG, status);
                    assertThat(status).hasToString(size + " bytes from rank 0 with tag " + size);
                    world.recv(Span.of(room), status.source(), status.tag());
                    world.ssend(Span.of(room, 0, size), 0, size);
                }
            }
        });
    }

    /** The receiver is waiting before each batch leaves, so its first receive takes the short way if it can. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBlockingReceiveThatWaitsTakesOnlyTheFirstMessageThatMatches(boolean harsh) {
        Jobs.run(job(harsh), mpi -> {
            Team world = mpi.world();
            Random random = new Random(5);
            for (int batch = 0; batch < 400; batch++) {
                int[] tags = random.ints(4, 0, 2).toArray();
                int[] sizes = random.ints(4, 0, 6).map(size -> size * 7).toArray();
                int synchronous = random.nextInt(8);
                if (world.rank() == 0) {
                    world.recv(Span.empty(), 1, 9);
                    Request[] sends = new Request[4];
                    for (int i = 0; i < 4; i++) {
                        Span data = Span.of(pattern(sizes[i], i));
                        sends[i] = i == synchronous ? world.issend(data, 1, tags[i]) : world.isend(data, 1, tags[i]);
                    }
                    mpi.awaitAll(sends);
                } else {
                    world.send(Span.empty(), 0, 9);
                    for (int tag = 0; tag < 2; tag++) {
                        for (int i = 0; i < 4; i++) {
                            if (tags[i] == tag) {
                                expect(world, tag, pattern(sizes[i], i));
                            }
                        }
                    }
                }
            }
        });
    }

    private static void expect(Team world, int tag, byte[] sent) {
        byte[] room = new byte[30];
        Status status = Status.create();
        if (sent.length > room.length) {
            assertThatThrownBy(() -> world.recv(Span.of(room), 0, tag, status)).isInstanceOf(TruncationException.class);
        } else {
            world.recv(Span.of(room), 0, tag, status);
        }
        assertThat(room).isEqualTo(Arrays.copyOf(sent, room.length));
        assertThat(status).hasToString(sent.length + " bytes from rank 0 with tag " + tag);
    }

    @Test
    void anOpenThatIsRefusedLeavesTheContextAsItWas() {
        Jobs.plain(1).run(btl -> {
            btl.context(0).onPeerFailure(_ -> {});
            assertThatThrownBy(() -> Mpi.open(btl, Threading.SINGLE)).hasMessageContaining("no proxy");
            btl.context(0).removeFailureHandler();
            try (Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
                assertThat(mpi.world().route(0).domain()).isEqualTo("memory");
            }
        });
    }

    @Test
    void numberedWorldsKeepTheirMessagesApart() {
        try (var job = new Jobs.Stepped(Jobs.plain(2), 2)) {
            List<Request> requests = new ArrayList<>();
            for (int number = 0; number < 600; number++) {
                requests.add(job.mpi(0).world(number).isend(Span.of(new int[] {number}), 1, 0));
            }
            job.finish(requests);
            job.settle();
            assertThat(job.world(1).iprobe(0, 0, Status.create())).isFalse();
            for (int number = 599; number >= 0; number--) {
                int[] room = {-1};
                job.mpi(1).world(number).recv(Span.of(room), Team.ANY_SOURCE, Team.ANY_TAG);
                assertThat(room[0]).isEqualTo(number);
            }
        }
    }
}
