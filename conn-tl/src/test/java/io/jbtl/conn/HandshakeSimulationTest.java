package io.jbtl.conn;

import static io.jbtl.conn.SimulatedRank.MILLI;
import static io.jbtl.conn.SimulatedRank.TIMING;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.conn.SimulatedRank.Way;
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
            assertThat(now).as("time to settle, seed %d", seed).isLessThan(3 * TIMING.peerTimeout());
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
                        .containsOnly(new Handshake.Ready());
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
            if (a.links.containsValue(new Handshake.Failed())) {
                failed++;
                assertThat(a.contact.fate().reason()).contains("silent", "btl_uct_peer_timeout");
                assertThat(a.wires).allMatch(wire -> wire.closed || !wire.used);
            }
        }
        assertThat(failed).as("runs in which the death came first").isBetween(1, SEEDS / 3 - 1);
    }

    @Test
    void failsAtOnceWhenEveryWayIsRefused() {
        pair(1, List.of(Way.REFUSES, Way.REFUSES), 0);
        settle(1, _ -> {});
        assertThat(a.links.values()).containsOnly(new Handshake.Failed());
        assertThat(a.contact.fate().reason()).contains("refused", "never answered");
        assertThat(now).isLessThan(100 * MILLI);
    }

    @Test
    void aQuietPeerThatAnswersPingsLives() {
        pair(2, List.of(Way.WORKS), 0);
        for (; now < 5 * TIMING.peerTimeout(); now += 10 * STEP) {
            a.step(now);
            b.step(now);
        }
        assertThat(a.contact.fate()).isNull();
        assertThat(b.contact.fate()).isNull();
    }

    @Test
    void theHelperIsReleasedOnlyAfterItsLastMessageIsFlushed() {
        for (long seed = 0; seed < SEEDS; seed++) {
            pair(seed, List.of(Way.WORKS), 0);
            settle(seed, _ -> {});
            a.contact.send(Datagram.Signal.GOODBYE);
            for (int round = 0; !a.contact.leave(now); round++) {
                assertThat(round).isLessThan(100);
            }
            a.contact.send(Datagram.Signal.PING);
            a.contact.tick(now);
            b.step(now);
            assertThat(a.wires).allMatch(wire -> wire.closed && !wire.closedUnflushed);
            assertThat(b.contact.fate().inOrder()).isTrue();
        }
    }
}
