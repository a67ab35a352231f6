package io.jbtl.integration.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Two real processes on rc_verbs, each on another UCX. Rank 1 is killed while rank 0 reads its memory. The job's
 * variables and {@code OTHER_UCX_HOME} come from {@link SoftRoceTest}'s script.
 */
final class DyingPeer {
    private static final int KEY = 3;
    private static final int SIZE = 30_000;
    private static final int WINDOW = 4;
    private static final long PATIENCE_NANOS = 90_000_000_000L;

    private DyingPeer() {}

    private static Btl open() {
        Params params = Params.builder()
                .isolated()
                .set("btl", "uct")
                .set("btl_uct_memory_domains", "rxe0")
                .set("btl_uct_transports", "^ud_verbs")
                .build();
        return Btl.builder().params(params).open();
    }

    /** The victim. */
    public static void main(String[] arguments) {
        Btl btl = open();
        Context context = btl.context(0);
        new VerbsMessageChecks(btl).exchange(context.endpoint(0), 2, 8, 5000);
        context.endpoint(0).send(KEY, 0, context.allocate(SIZE).key(), 0, Region.KEY_BYTES);
        for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE_NANOS; ) {
            context.progressOrIdle();
        }
    }

    static void survive() {
        Process victim = startVictim();
        try (Btl btl = open()) {
            Context context = btl.context(0);
            List<byte[]> keys = new ArrayList<>();
            List<PeerException> reports = new ArrayList<>();
            context.onReceive(KEY, fragment -> keys.add(fragment.toByteArray()));
            context.onPeerFailure(reports::add);
            Endpoint peer = context.endpoint(1);
            new VerbsMessageChecks(btl).exchange(peer, 2, 8, 5000);
            assertThat(peer.route().transport()).isEqualTo("rc_verbs");
            while (keys.isEmpty()) {
                context.progressOrIdle();
            }

            RemoteRegion remote = peer.unpack(keys.getFirst());
            Region copy = context.allocate(SIZE);
            List<BtlException> outcomes = new ArrayList<>();
            int accepted = 0;
            for (long start = System.nanoTime(); reports.isEmpty() || outcomes.size() < accepted; ) {
                assertThat(System.nanoTime() - start)
                        .as("%d of %d completed", outcomes.size(), accepted)
                        .isLessThan(PATIENCE_NANOS);
                while (peer.state() == Endpoint.State.READY
                        && accepted - outcomes.size() < WINDOW
                        && !remote.tryGet(0, copy, 0, SIZE, outcomes::add).shouldRetry()) {
                    accepted++;
                }
                if (outcomes.size() >= 2 * WINDOW) {
                    victim.destroyForcibly();
                }
                context.progressOrIdle();
            }

            assertThat(reports).extracting(PeerException::rank).containsExactly(1);
            assertThat(outcomes).hasSize(accepted);
            assertThat(outcomes.getFirst()).isNull();
            assertThat(outcomes.getLast()).isInstanceOf(PeerException.class);
            assertThatThrownBy(() -> remote.tryGet(0, copy, 0, SIZE, outcomes::add))
                    .isInstanceOf(PeerException.class);
            assertThat(btl.counters().get("rxe0").get("rma_native")).isPositive();
        } finally {
            victim.destroyForcibly();
        }
    }

    private static Process startVictim() {
        ProcessHandle.Info self = ProcessHandle.current().info();
        List<String> command = new ArrayList<>(List.of(self.command().orElseThrow()));
        command.addAll(List.of(self.arguments().orElseThrow()));
        command.set(command.size() - 1, DyingPeer.class.getName());
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().put("JBTL_RANK", "1");
        builder.environment().put("JBTL_UCX_HOME", System.getenv("OTHER_UCX_HOME"));
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
