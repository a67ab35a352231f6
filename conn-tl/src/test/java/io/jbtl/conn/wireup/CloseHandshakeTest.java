package io.jbtl.conn.wireup;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.conn.liveness.PeerExit;
import org.junit.jupiter.api.Test;

class CloseHandshakeTest {
    private static final long SECOND = 1_000_000_000;

    private final CloseHandshake closing = new CloseHandshake();

    @Test
    void aByeIsAcknowledgedOnlyOnceAllThatItCountsHasArrived() {
        closing.peerLeaves(3);
        assertThat(closing.takeAck(2)).isFalse();
        assertThat(closing.isOver(2, 100 * SECOND)).isFalse();
        assertThat(closing.takeAck(3)).isTrue();
        assertThat(closing.takeAck(3)).isFalse();
        assertThat(closing.isOver(3, 0)).isTrue();
        assertThat(closing.failure(3)).isNull();
    }

    @Test
    void aByeIsResentUntilItIsAcknowledged() {
        closing.leave(0, SECOND / 100);
        assertThat(closing.takeBye(0)).isTrue();
        assertThat(closing.takeBye(1)).isFalse();
        assertThat(closing.takeBye(SECOND)).isTrue();
        closing.acknowledged();
        assertThat(closing.takeBye(9 * SECOND)).isFalse();
        assertThat(closing.awaitsAck()).isFalse();
    }

    @Test
    void aBrokenConnectionIsAFailureUnlessAGoodbyeFollows() {
        closing.broke("reset", 0);
        assertThat(closing.isOver(0, 1)).isFalse();
        assertThat(closing.isOver(0, SECOND)).isTrue();
        assertThat(closing.failure(0)).contains("reset");
        closing.peerGone(new PeerExit(true, "it closed"));
        assertThat(closing.failure(0)).isNull();
    }

    @Test
    void aResetIsAFailureEvenIfAGoodbyeFollows() {
        closing.reset();
        assertThat(closing.isOver(0, 0)).isTrue();
        closing.peerGone(new PeerExit(true, "it closed"));
        assertThat(closing.failure(0)).contains("declared this rank failed");
    }

    @Test
    void aPeerThatClosesShortOfItsCountHasFailed() {
        closing.peerLeaves(3);
        closing.peerGone(new PeerExit(true, "it closed"));
        assertThat(closing.failure(2)).contains("before its last messages arrived");
    }
}
