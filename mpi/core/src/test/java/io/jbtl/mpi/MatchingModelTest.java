package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.Endpoint;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds matching against MPI's rules written as two lists. Only one sender has messages in flight at a time; then the
 * rules allow one outcome, however sends, receives, refusals and delays interleave.
 */
class MatchingModelTest {
    private static final int RANKS = 3;
    private static final int TEAMS = 2;
    private static final int TAGS = 3;

    private static final class Message {
        int team;
        int source;
        int tag;
        byte[] data;
        boolean synchronous;
        Request request;
    }

    private static final class Posted {
        int team;
        int source;
        int tag;
        byte[] room;
        Request request;
        Message expected;

        boolean matches(Message m) {
            return team == m.team
                    && (source == Team.ANY_SOURCE || source == m.source)
                    && (tag == Team.ANY_TAG || tag == m.tag);
        }
    }

    private final List<Message> unexpected = new ArrayList<>();
    private final List<Posted> posted = new ArrayList<>();
    private final List<Posted> matched = new ArrayList<>();
    private final Team[][] teams = new Team[TEAMS][RANKS];
    private Jobs.Stepped job;
    private Random random;
    private int inFlight = -1;

    static IntStream seeds() {
        return IntStream.range(0, 24);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void matchesAsTheModelDoes(int seed) {
        random = new Random(seed);
        try (var opened =
                new Jobs.Stepped(Jobs.harsh(RANKS, seed).set("btl_memory_eager_limit", 32 << seed % 3), RANKS)) {
            job = opened;
            Arrays.setAll(teams[0], job::world);
            var copies = job.onAll(rank -> job.world(rank).iduplicate(Endpoint.NO_LEVEL));
            Arrays.setAll(teams[1], rank -> copies.get(rank).team());
            for (int action = 0; action < 600; action++) {
                int dice = random.nextInt(100);
                if (dice < (action / 100 % 2 == 0 ? 55 : 30)) {
                    send();
                } else if (dice < 85) {
                    receive(pattern());
                } else if (dice < 90) {
                    probe();
                } else if (dice < 95) {
                    cancelReceive();
                } else {
                    cancelSend();
                }
                for (int steps = random.nextInt(3); steps > 0; steps--) {
                    job.step();
                }
            }
            settle();
        }
    }

    private void send() {
        Message m = new Message();
        m.source = inFlight >= 0 && random.nextInt(4) != 0 ? inFlight : random.nextInt(RANKS);
        if (m.source != inFlight) {
            settle();
        }
        inFlight = m.source;
        m.team = random.nextInt(TEAMS);
        m.tag = random.nextInt(TAGS);
        m.data = Jobs.pattern(random.nextInt(random.nextInt(4) == 0 ? 600 : 40), random.nextInt());
        m.synchronous = random.nextInt(5) == 0;
        Team from = teams[m.team][m.source];
        m.request = m.synchronous ? from.issend(Span.of(m.data), 0, m.tag) : from.isend(Span.of(m.data), 0, m.tag);
        posted.stream()
                .filter(p -> p.matches(m))
                .findFirst()
                .ifPresentOrElse(p -> match(p, m), () -> unexpected.add(m));
    }

    private Posted pattern() {
        Posted p = new Posted();
        p.team = random.nextInt(TEAMS);
        p.source = random.nextInt(-1, RANKS);
        p.tag = random.nextInt(-1, TAGS);
        return p;
    }

    private void receive(Posted p) {
        p.room = new byte[random.nextInt(6) == 0 ? random.nextInt(100) : 600];
        p.request = teams[p.team][0].irecv(Span.of(p.room), p.source, p.tag);
        unexpected.stream().filter(p::matches).findFirst().ifPresentOrElse(m -> match(p, m), () -> posted.add(p));
    }

    private void match(Posted p, Message m) {
        posted.remove(p);
        unexpected.remove(m);
        p.expected = m;
        matched.add(p);
    }

    private void probe() {
        settle();
        Posted p = pattern();
        Status status = Status.create();
        Optional<Message> first = unexpected.stream().filter(p::matches).findFirst();
        assertThat(teams[p.team][0].iprobe(p.source, p.tag, status)).isEqualTo(first.isPresent());
        first.ifPresent(m -> {
            assertDescribes(status, m);
            long word = m.data.length < 8
                    ? 0
                    : ByteBuffer.wrap(m.data).order(ByteOrder.nativeOrder()).getLong();
            assertThat(status.firstWord()).isEqualTo(word);
        });
    }

    private void cancelReceive() {
        settle();
        if (!posted.isEmpty()) {
            Posted p = posted.remove(random.nextInt(posted.size()));
            p.request.cancel();
            assertThat(p.request.isCancelled()).isTrue();
        }
    }

    private void cancelSend() {
        if (!unexpected.isEmpty()) {
            Message m = unexpected.get(random.nextInt(unexpected.size()));
            boolean hadLeft = m.request.isDone();
            m.request.cancel();
            job.finish(m.request);
            assertThat(m.request.isCancelled()).isEqualTo(!hadLeft);
            if (!hadLeft) {
                unexpected.remove(m);
            }
        }
    }

    private void settle() {
        job.settle();
        inFlight = -1;
        matched.forEach(MatchingModelTest::assertReceived);
        matched.clear();
        assertThat(posted).noneMatch(p -> p.request.isDone());
        assertThat(unexpected).noneMatch(m -> m.synchronous && m.request.isDone());
    }

    private static void assertReceived(Posted p) {
        Message m = p.expected;
        assertThat(p.request.isDone() && m.request.isDone()).isTrue();
        m.request.await();
        if (m.data.length > p.room.length) {
            assertThatThrownBy(p.request::await).isInstanceOf(TruncationException.class);
        } else {
            p.request.await();
        }
        assertDescribes(p.request.status(), m);
        assertThat(p.room).isEqualTo(Arrays.copyOf(m.data, p.room.length));
    }

    private static void assertDescribes(Status status, Message m) {
        assertThat(status).hasToString(m.data.length + " bytes from rank " + m.source + " with tag " + m.tag);
    }

    @Test
    void aBlockingReceiveTakesWhatHasComeInOrder() {
        try (var job = new Jobs.Stepped(Jobs.plain(2), 2)) {
            for (int i = 0; i < 4; i++) {
                job.world(0).isend(Span.of(new double[] {i, i}, 0, 1 + i % 2), 1, i / 2);
            }
            job.settle();
            Status status = Status.create();
            double[] into = new double[3];
            job.world(1).recv(Span.of(into, 1, 2), Team.ANY_SOURCE, 1, status);
            assertThat(into).containsExactly(0, 2, 0);
            assertThat(status).hasToString("8 bytes from rank 0 with tag 1");
            assertThat(job.world(1).recv(Span.of(into), 0, Team.ANY_TAG)).isEqualTo(8);
            assertThatThrownBy(() -> job.world(1).recv(Span.of(into, 0, 1), 0, 0))
                    .isInstanceOf(TruncationException.class);
            assertThat(job.world(1).recv(Span.of(into, 1, 2), 0, Team.ANY_TAG)).isEqualTo(16);
            assertThat(into).containsExactly(1, 3, 3);
        }
    }
}
