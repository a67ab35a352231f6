package io.jbtl.mpi;

import static io.jbtl.mpi.Jobs.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.tck.LocalJob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PointToPointTest {
    private static LocalJob job(boolean harsh) {
        return harsh ? Jobs.harsh(2, 1) : Jobs.plain(2);
    }

    @ParameterizedTest
    @CsvSource({"false,SINGLE", "true,SINGLE", "false,MULTIPLE", "true,MULTIPLE"})
    void echoesEverySize(boolean harsh, Threading threading) {
        Jobs.run(job(harsh), threading, mpi -> {
            Team world = mpi.world();
            for (int size : new int[] {0, 1, 7, 8, 9, 16, 17, 32, 33, 200, 8176, 8192, 8193, 65_537, 200_000}) {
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
