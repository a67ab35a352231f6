package io.jbtl.spi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.fence.FenceQueue;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FenceQueueTest {
    @Test
    void epochsTakeEffectInOrderWhateverTheLanes() {
        for (int seed = 0; seed < 1000; seed++) {
            assertThat(new FenceModel(seed, true).run(false).violations)
                    .as("seed %d", seed)
                    .isEmpty();
        }
    }

    @Test
    void aTerminalErrorCompletesEachOperationOnce() {
        int failedCompletions = 0;
        for (int seed = 0; seed < 500; seed++) {
            FenceModel model = new FenceModel(seed, true).run(true);
            assertThat(model.violations).as("seed %d", seed).isEmpty();
            failedCompletions += model.failedCompletions;
        }
        assertThat(failedCompletions).isGreaterThan(500);
    }

    @Test
    void theModelFailsWithoutFences() {
        Set<String> seen = new HashSet<>();
        for (int seed = 0; seed < 50; seed++) {
            seen.addAll(new FenceModel(seed, false).run(false).violations);
        }
        assertThat(seen)
                .containsExactlyInAnyOrder(
                        "a write overtook a write", "a get overtook a write", "a write overtook a get");
    }

    @Test
    void theQueueIsBoundedAndAFenceTakesNoRoom() {
        try (Btl btl = new Loopback(1).open(Map.of())) {
            Endpoint endpoint = btl.context(0).endpoint(0);
            Region region = btl.context(0).allocate(8);
            RemoteRegion remote = endpoint.unpack(region.key());
            int accepted = 0;
            while (accepted < 5000 && !remote.tryAtomicLong(AtomicOp.ADD, 0, 1).shouldRetry()) {
                endpoint.fence();
                accepted++;
            }
            endpoint.fence();
            assertThat(accepted).isEqualTo(FenceQueue.CAPACITY);
            assertThat(endpoint.trySend(0, 0, new byte[0], 0, 0)).isEqualTo(Outcome.RETRY);
            for (int round = 0; round < 1_000_000 && region.segment().get(JAVA_LONG, 0) < accepted; round++) {
                btl.context(0).progress();
            }
            assertThat(region.segment().get(JAVA_LONG, 0)).isEqualTo(accepted);
        }
    }

    @Test
    void fencesOnOneOrderedLaneFlushNothing() {
        Loopback loopback = new Loopback(2);
        loopback.mixesPaths = false;
        try (Btl btl = loopback.open(Map.of())) {
            Context context = btl.context(0);
            int[] received = {0};
            context.onReceive(0, _ -> received[0]++);
            Endpoint endpoint = context.endpoint(0);
            RemoteRegion remote = endpoint.unpack(context.allocate(8).key());
            for (int i = 0; i < 100; i++) {
                assertThat(remote.tryAtomicLong(AtomicOp.ADD, 0, 1)).isEqualTo(Outcome.ACCEPTED);
                endpoint.fence();
                assertThat(endpoint.trySend(0, 0, new byte[0], 0, 0)).isEqualTo(Outcome.ACCEPTED);
                endpoint.fence();
            }
            for (int round = 0; round < 100_000 && received[0] < 100; round++) {
                context.progress();
            }
            assertThat(received[0]).isEqualTo(100);
            assertThat(btl.counters().get("loopback")).containsEntry("lane_flushes", 0L);
        }
    }
}
