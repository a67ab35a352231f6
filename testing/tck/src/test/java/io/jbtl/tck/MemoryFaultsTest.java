package io.jbtl.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryFaultsTest {
    private static final byte[] NOTHING = {};

    /** Returns a letter for each step: refused, delayed, or arrived at once. */
    private static String history(int seed, int retryPercent, int delayPercent) {
        LocalJob job = LocalJob.of(2)
                .set("btl_memory_seed", seed)
                .set("btl_memory_retry_percent", retryPercent)
                .set("btl_memory_delay_percent", delayPercent);
        try (Ranks ranks = job.open()) {
            Context receiver = ranks.get(1).context(0);
            receiver.onReceive(0, _ -> {});
            Endpoint endpoint = ranks.get(0).context(0).endpoint(1);
            StringBuilder history = new StringBuilder();
            for (int i = 0; i < 200; i++) {
                boolean refused = endpoint.trySend(0, i, NOTHING, 0, 0).shouldRetry();
                history.append(refused ? 'r' : receiver.progress() == 0 ? 'd' : 'a');
            }
            return history.toString();
        }
    }

    @Test
    void theSeedDecidesTheFaults() {
        assertThat(history(1, 0, 0)).matches("a+");
        assertThat(history(1, 30, 0)).matches("[ra]+").contains("r", "a");
        assertThat(history(1, 0, 30)).matches("[da]+").contains("d", "a");
        assertThat(history(1, 30, 30)).isEqualTo(history(1, 30, 30)).isNotEqualTo(history(2, 30, 30));
    }

    /** Returns how many messages of the doomed rank arrive before its failure. */
    private static int lifeOfTheVictim(int seed) {
        LocalJob job = LocalJob.of(2)
                .set("btl_memory_seed", seed)
                .set("btl_memory_kill_rank", 1)
                .set("btl_memory_kill_within", 100);
        try (Ranks ranks = job.open()) {
            Context survivor = ranks.get(0).context(0);
            List<PeerException> failures = new ArrayList<>();
            int[] arrived = {0};
            survivor.onPeerFailure(failures::add);
            survivor.onReceive(0, _ -> arrived[0]++);
            Context victim = ranks.get(1).context(0);
            for (int i = 0; i < 200; i++) {
                var _ = victim.endpoint(0).trySend(0, i, NOTHING, 0, 0);
                survivor.progress();
            }
            assertThat(failures).singleElement().returns(1, PeerException::rank);
            assertThatThrownBy(victim::progress).hasMessageContaining("was killed");
            return arrived[0];
        }
    }

    @Test
    void theSeedDecidesWhenARankDies() {
        List<Integer> lives = IntStream.range(0, 5)
                .mapToObj(MemoryFaultsTest::lifeOfTheVictim)
                .toList();
        assertThat(lives).allMatch(life -> life >= 1 && life <= 100).contains(lifeOfTheVictim(3));
        assertThat(lives.stream().distinct()).hasSizeGreaterThan(1);
    }

    @Test
    void limitsAreTheLesserOfBothEnds() {
        LocalJob job = LocalJob.of(2).set(0, "btl_memory_eager_limit", 100).set(1, "btl_memory_max_send_size", 300);
        job.run(btl -> {
            Endpoint peer = btl.context(0).endpoint(1 - btl.rank());
            assertThat(List.of(peer.eagerLimit(), peer.maxSendSize())).containsExactly(100, 300);
        });
    }

    @Test
    void jobsThatShareANameStayApart() {
        try (Btl first = Btl.open();
                Btl second = Btl.open()) {
            List<Long> headers = new ArrayList<>();
            first.context(0).onReceive(0, fragment -> headers.add(fragment.header()));
            second.context(0).onReceive(0, fragment -> headers.add(-fragment.header()));
            second.context(0).endpoint(0).send(0, 5, NOTHING, 0, 0);
            first.context(0).progress();
            second.context(0).progress();
            assertThat(headers).containsExactly(-5L);
        }
    }
}
