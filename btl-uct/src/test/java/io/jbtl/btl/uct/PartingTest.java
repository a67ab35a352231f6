package io.jbtl.btl.uct;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.conn.Fate;
import org.junit.jupiter.api.Test;

class PartingTest {
    private static final long SECOND = 1_000_000_000;

    private final Parting parting = new Parting();

    @Test
    void aByeIsAcknowledgedOnlyOnceAllThatItCountsHasArrived() {
        parting.peerLeaves(3);
        assertThat(parting.takeAck(2)).isFalse();
        assertThat(parting.isOver(2, 100 * SECOND)).isFalse();
        assertThat(parting.takeAck(3)).isTrue();
        assertThat(parting.takeAck(3)).isFalse();
        assertThat(parting.isOver(3, 0)).isTrue();
        assertThat(parting.failure(3)).isEmpty();
    }

    @Test
    void aByeIsResentUntilItIsAcknowledged() {
        parting.leave(0, SECOND / 100);
        assertThat(parting.takeBye(0)).isTrue();
        assertThat(parting.takeBye(1)).isFalse();
        assertThat(parting.takeBye(SECOND)).isTrue();
        parting.acknowledged();
        assertThat(parting.takeBye(9 * SECOND)).isFalse();
        assertThat(parting.awaitsAck()).isFalse();
    }

    @Test
    void aBrokenConnectionIsAFailureUnlessAGoodbyeFollows() {
        parting.broke("reset", 0);
        assertThat(parting.isOver(0, 1)).isFalse();
        assertThat(parting.isOver(0, SECOND)).isTrue();
        assertThat(parting.failure(0)).contains("reset");
        parting.peerGone(new Fate(true, "it closed"));
        assertThat(parting.failure(0)).isEmpty();
    }

    @Test
    void aResetIsAFailureEvenIfAGoodbyeFollows() {
        parting.reset();
        assertThat(parting.isOver(0, 0)).isTrue();
        parting.peerGone(new Fate(true, "it closed"));
        assertThat(parting.failure(0).orElseThrow()).contains("declared this rank failed");
    }

    @Test
    void aPeerThatClosesShortOfItsCountHasFailed() {
        parting.peerLeaves(3);
        parting.peerGone(new Fate(true, "it closed"));
        assertThat(parting.failure(2).orElseThrow()).contains("before its last messages arrived");
    }
}
