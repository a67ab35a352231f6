package io.jbtl.conn;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.conn.transport.ControlTimeouts;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Job;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** Two service threads in one JVM. */
class ControlPlaneTest {
    static final ControlTimeouts TIMEOUTS = new ControlTimeouts(5_000_000, 300_000_000, "the timeout", true);

    private static final LinkMessage MESSAGE = new LinkMessage.Bye(new LinkKey(0, 0, 0, 0, -1), 3);

    private final Map<Integer, MemoryTransport> job = new ConcurrentHashMap<>();

    private static class Heard implements ControlPlane.Listener {
        final BlockingQueue<Object> events = new LinkedBlockingQueue<>();

        /** An exit may be reported more than once. */
        private final Set<Integer> exited = ConcurrentHashMap.newKeySet();

        @Override
        public void onMessage(int rank, LinkMessage message) {
            events.add(message);
        }

        @Override
        public void onExit(int rank) {
            if (exited.add(rank)) {
                events.add(rank);
            }
        }

        @Override
        public long onTick(long now) {
            return Long.MAX_VALUE;
        }

        @Override
        public void onFault(BtlException fault) {
            events.add(fault);
        }
    }

    private ControlPlane plane(int rank, long token) {
        MemoryTransport transport = new MemoryTransport(rank, job);
        job.put(transport.rank(), transport);
        return new ServiceThread(new Job("job", rank, 2, 2, true, 0), token, transport, TIMEOUTS).joinFirst();
    }

    private void aMessageAndAGoodbyeReach(Heard heard) throws InterruptedException {
        try (ControlPlane one = plane(1, MemoryTransport.token(1))) {
            try (ControlPlane zero = plane(0, MemoryTransport.token(0))) {
                zero.start(new Heard());
                one.start(heard);
                zero.send(1, MESSAGE);
                assertThat(heard.events.poll(20, SECONDS)).isEqualTo(MESSAGE);
            }
            assertThat(heard.events.poll(20, SECONDS)).isEqualTo(0);
            assertThat(one.exit(0).inOrder()).isTrue();
            assertThat(one.refused()).isZero();
        }
    }

    @Test
    void aMessageArrivesAndACloseIsAGoodbye() throws InterruptedException {
        aMessageAndAGoodbyeReach(new Heard());
    }

    @Test
    void nothingIsLostWhenMemoryRunsOutForAMoment() throws InterruptedException {
        aMessageAndAGoodbyeReach(new Heard() {
            private int calls;

            private void failEveryOtherTime() {
                if (calls++ % 2 == 0) {
                    throw new OutOfMemoryError("injected");
                }
            }

            @Override
            public void onMessage(int rank, LinkMessage message) {
                failEveryOtherTime();
                super.onMessage(rank, message);
            }

            @Override
            public void onExit(int rank) {
                failEveryOtherTime();
                super.onExit(rank);
            }
        });
    }

    @Test
    void anotherJobIsRefusedAndCountedAndHearsOnlySilence() throws InterruptedException {
        Heard insider = new Heard();
        Heard stranger = new Heard();
        try (ControlPlane one = plane(1, 7);
                ControlPlane zero = plane(0, MemoryTransport.token(0))) {
            zero.start(stranger);
            one.start(insider);
            zero.watch(1, 1);
            zero.send(1, MESSAGE);
            assertThat(stranger.events.poll(20, SECONDS)).isEqualTo(1);
            assertThat(zero.exit(1).reason()).contains("silent", "never answered");
            for (int i = 0; i < 2000 && one.refused() == 0; i++) {
                Thread.sleep(10);
            }
            assertThat(one.refused()).isPositive();
            assertThat(insider.events).isEmpty();
        }
    }

    @Test
    void ranksOfOneServiceThreadGetTheirOwnMessagesAndCloseOneByOne() throws InterruptedException {
        var alone = new MemoryTransport(0, job) {
            @Override
            public long tokenOf(int peer) {
                return token(1);
            }
        };
        var shared = new MemoryTransport(1, job);
        job.putAll(Map.of(0, alone, 1, shared, 2, shared, 3, shared));
        var service = new ServiceThread(new Job("job", 1, 4, 4, true, 0), MemoryTransport.token(1), shared, TIMEOUTS);
        Heard atZero = new Heard();
        Heard atOne = new Heard();
        Heard atTwo = new Heard();
        try (ControlPlane zero = new ServiceThread(
                        new Job("job", 0, 4, 4, true, 0), MemoryTransport.token(0), alone, TIMEOUTS)
                .joinFirst()) {
            try (ControlPlane one = service.joinFirst()) {
                ControlPlane two = service.tryJoin(new Job("job", 2, 4, 4, true, 0));
                ControlPlane three = service.tryJoin(new Job("job", 3, 4, 4, true, 0));
                one.start(atOne);
                two.start(atTwo);
                three.close();
                zero.start(atZero);
                zero.send(2, MESSAGE);
                assertThat(atTwo.events.poll(20, SECONDS)).isEqualTo(MESSAGE);
                two.close();

                // Rank 3 most likely closed before anybody could be told, and then the service thread answers for it.
                zero.send(3, MESSAGE);
                assertThat(Arrays.asList(atZero.events.poll(20, SECONDS), atZero.events.poll(20, SECONDS)))
                        .containsExactlyInAnyOrder(2, 3);
                assertThat(zero.exit(3).inOrder()).isTrue();
                assertThat(zero.exit(1)).isNull();
                assertThat(atOne.events).isEmpty();
                zero.send(1, MESSAGE);
                assertThat(atOne.events.poll(20, SECONDS)).isEqualTo(MESSAGE);
            }
            assertThat(atZero.events.poll(20, SECONDS)).isEqualTo(1);
            assertThat(atZero.events).isEmpty();
        }
    }
}
