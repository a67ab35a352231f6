package io.jbtl.conn.liveness;

import static io.jbtl.conn.liveness.SimulatedRank.MILLI;
import static io.jbtl.conn.liveness.SimulatedRank.TIMEOUTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.conn.liveness.SimulatedRank.Way;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.conn.wireup.WireUpHandshake;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

class HandshakeSimulationTest {
    private static final int SEEDS = 300;
    private static final int LEVELS = 4;
    private static final long STEP = 10 * MILLI;

    private SimulatedRank a;
    private SimulatedRank b;
    private long now;

    private Random pair(long seed, List<Way> ways, int faultPercent) {
        Random random = new Random(seed);
        a = new SimulatedRank(0, shuffled(ways, random), random, faultPercent);
        b = new SimulatedRank(1, shuffled(ways, random), random, faultPercent);
        a.peer = b;
        b.peer = a;
        now = 0;
        for (int level = 0; level < LEVELS; level++) {
            int who = level == 0 ? 0 : random.nextInt(3);
            if (who != 1) {
                a.start(level, now);
            }
            if (who != 0) {
                b.start(level, now);
            }
        }
        return random;
    }

    private static List<Way> shuffled(List<Way> ways, Random random) {
        List<Way> copy = new ArrayList<>(ways);
        Collections.shuffle(copy, random);
        return copy;
    }

    private void settle(long seed, LongConsumer eachStep) {
        do {
            now += STEP;
            assertThat(now).as("time to settle, seed %d", seed).isLessThan(3 * TIMEOUTS.peerTimeout());
            eachStep.accept(now);
            a.step(now);
            b.step(now);
        } while (!a.isSettled() || !b.isSettled());
    }

    @Test
    void endsReadyDespiteLossDuplicatesReorderingRefusalsAndDeadNetworks() {
        for (long seed = 0; seed < SEEDS; seed++) {
            pair(seed, List.of(Way.WORKS, Way.REFUSES, Way.SWALLOWS), (int) (seed % 30));
            settle(seed, _ -> {});
            for (SimulatedRank rank : List.of(a, b)) {
                assertThat(rank.links.values())
                        .as("seed %d", seed)
                        .hasSize(LEVELS)
                        .allMatch(WireUpHandshake::isReady);
                assertThat(rank.connects.values()).as("connects, seed %d", seed).containsOnly(1);
            }
        }
    }

    @Test
    void endsReadyOrFailedWhenThePeerDiesAtAnyMoment() {
        int failed = 0;
        for (long seed = 0; seed < SEEDS / 3; seed++) {
            long death = pair(seed, List.of(Way.WORKS, Way.SWALLOWS), 20).nextInt(40) * STEP;
            settle(seed, time -> b.dead |= time > death);
            if (!a.links.values().stream().allMatch(WireUpHandshake::isReady)) {
                failed++;
                assertThat(a.monitor.exit().reason()).contains("silent", "btl_uct_peer_timeout");
                assertThat(a.channels).allMatch(channel -> !channel.connected);
            }
        }
        assertThat(failed).as("runs in which the death came first").isBetween(1, SEEDS / 3 - 1);
    }

    @Test
    void failsAtOnceWhenEveryWayIsRefused() {
        pair(1, List.of(Way.REFUSES, Way.REFUSES), 0);
        settle(1, _ -> {});
        assertThat(a.links.values()).noneMatch(WireUpHandshake::hasConnected);
        assertThat(a.monitor.exit().reason()).contains("refused", "never answered");
        assertThat(now).isLessThan(100 * MILLI);
    }

    @Test
    void aNetworkThatIsDownAtFirstIsDialledAgain() {
        for (long seed = 0; seed < SEEDS / 10; seed++) {
            pair(seed, List.of(Way.DOWN, Way.REFUSES), 10);
            settle(seed, time -> a.networkUp = b.networkUp = time > 5000 * MILLI);
            assertThat(a.links.values()).allMatch(WireUpHandshake::isReady);
            assertThat(b.links.values()).allMatch(WireUpHandshake::isReady);
        }
    }

    @Test
    void aNetworkThatStaysDownFailsThePeerAtTheTimeout() {
        pair(3, List.of(Way.DOWN), 0);
        settle(3, _ -> {});
        assertThat(a.monitor.exit().reason()).contains("btl_uct_peer_timeout", "never answered");
        assertThat(now).isGreaterThan(TIMEOUTS.peerTimeout());
    }

    @Test
    void aQuietPeerThatAnswersPingsLives() {
        pair(2, List.of(Way.WORKS), 0);
        for (; now < 5 * TIMEOUTS.peerTimeout(); now += 10 * STEP) {
            a.step(now);
            b.step(now);
        }
        assertThat(a.monitor.exit()).isNull();
        assertThat(b.monitor.exit()).isNull();
    }

    @Test
    void theChannelIsClosedOnlyAfterItsLastMessageIsFlushed() {
        for (long seed = 0; seed < SEEDS; seed++) {
            pair(seed, List.of(Way.WORKS), 0);
            settle(seed, _ -> {});
            a.monitor.sayGoodbye();
            for (int round = 0; !a.monitor.tryClose(now); round++) {
                assertThat(round).isLessThan(100);
            }
            a.monitor.send(0, 1, new LinkMessage.Reset(new LinkKey(0, 0, 0, 0, 0)));
            a.monitor.tick(now);
            b.step(now);
            assertThat(a.channels).allMatch(channel -> !channel.connected && !channel.closedUnflushed);
            assertThat(b.monitor.exit().inOrder()).isTrue();
        }
    }
}
