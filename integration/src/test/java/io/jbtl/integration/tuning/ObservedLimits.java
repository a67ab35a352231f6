package io.jbtl.integration.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.jbtl.integration.harness.RankSupport;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The limits that the data path obeys: a send of exactly each arrives whole, and one byte more is refused. */
record ObservedLimits(int eager, int maxSend) {
    private static final int TAG = 1;

    /** Measures the limits of one domain. Both ranks of a two-rank job call it. */
    static ObservedLimits shownBy(Params.Builder params, String domain) {
        params.set("btl", "uct").set("btl_uct_memory_domains", domain.equals("self") ? "posix" : domain);
        try (Btl btl = Btl.builder().params(params.build()).open()) {
            Context context = btl.context(0);
            List<byte[]> received = new ArrayList<>();
            context.onReceive(TAG, fragment -> {
                assertThat(fragment.toByteArray()).isEqualTo(pattern((int) fragment.header()));
                received.add(fragment.toByteArray());
            });
            Endpoint peer = context.endpoint(domain.equals("self") ? btl.rank() : 1 - btl.rank());
            peer.send(TAG, 0, new byte[0], 0, 0);
            ObservedLimits limits = new ObservedLimits(peer.eagerLimit(), peer.maxSendSize());

            List<BtlException> completions = new ArrayList<>();
            peer.send(TAG, limits.eager, pattern(limits.eager), 0, limits.eager);
            MemorySegment large = MemorySegment.ofArray(pattern(limits.maxSend + 1));
            RankSupport.await(
                    context,
                    "room to send",
                    () -> !peer.trySend(TAG, limits.maxSend, large, 0, limits.maxSend, completions::add)
                            .shouldRetry());
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> peer.trySend(TAG, 0, pattern(limits.eager + 1), 0, limits.eager + 1));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> peer.trySend(TAG, 0, large, 0, limits.maxSend + 1, completions::add));

            RankSupport.await(context, "three messages", () -> received.size() == 3 && completions.size() == 1);
            assertThat(completions).containsOnlyNulls();
            assertThat(peer.route().domain()).isEqualTo(domain);
            RankSupport.barrier(context);
            return limits;
        }
    }

    /** Fixed random bytes, so that a shorter pattern is a prefix of a longer one. */
    private static byte[] pattern(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return bytes;
    }
}
