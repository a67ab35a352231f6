package io.jbtl.integration.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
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
import java.util.function.BooleanSupplier;

/**
 * Two real processes on rc_verbs, each on another UCX. Rank 1 is killed while rank 0 reads its memory. The job's
 * variables and {@code OTHER_UCX_HOME} come from {@link SoftRoceTest}'s script.
 */
final class DyingPeer {
    private static final int KEY = 3;
    private static final int SMALL = 30_000;
    private static final int LARGE = 4 << 20;
    private static final byte CONTENT = 0x5a;
    private static final int WINDOW = 4;
    private static final long PATIENCE_NANOS = 90_000_000_000L;

    private DyingPeer() {}

    private static Btl open() {
        Params params = Params.builder()
                .isolated()
                .set("btl", "uct")
                .set("btl_uct_memory_domains", "rxe0")
                .set("btl_uct_transports", "^ud_verbs")
                .set("btl_uct_rxe0_get_limit", "4k")
                .build();
        return Btl.builder().params(params).open();
    }

    /** The victim. */
    public static void main(String[] arguments) {
        Btl btl = open();
        Context context = btl.context(0);
        new VerbsMessageChecks(btl).exchange(context.endpoint(0), 2, 8, 5000);
        Region region = context.allocate(LARGE);
        region.segment().fill(CONTENT);
        context.endpoint(0).send(KEY, 0, region.key(), 0, Region.KEY_BYTES);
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
            await(context, () -> !keys.isEmpty());

            RemoteRegion remote = peer.unpack(keys.getFirst());
            Region copy = context.allocate(LARGE);
            List<BtlException> outcomes = new ArrayList<>();
            for (int i = 0; i < WINDOW; i++) {
                copy.segment().fill((byte) 0);
                int done = outcomes.size();
                await(
                        context,
                        () -> !remote.tryGet(0, copy, 0, SMALL, outcomes::add).shouldRetry());
                await(context, () -> outcomes.size() > done);
                assertThat(copy.segment().asSlice(0, SMALL).toArray(JAVA_BYTE)).containsOnly(CONTENT);
            }
            assertThat(outcomes).containsOnlyNulls();

            // The victim's kernel serves reads until the process is gone, so a small get may succeed after the signal.
            // This one has more pieces than the device's queue holds, and there is no progress until the victim is
            // gone.
            List<BtlException> ofLarge = new ArrayList<>();
            await(context, () -> !remote.tryGet(0, copy, 0, LARGE, ofLarge::add).shouldRetry());
            victim.destroyForcibly().onExit().join();
            outcomes.clear();
            int accepted = 0;
            while (peer.state() == Endpoint.State.READY
                    && accepted < WINDOW
                    && !remote.tryGet(0, copy, 0, SMALL, outcomes::add).shouldRetry()) {
                accepted++;
            }
            int late = accepted;
            await(context, () -> !reports.isEmpty() && !ofLarge.isEmpty() && outcomes.size() >= late);

            assertThat(reports).extracting(PeerException::rank).containsExactly(1);
            assertThat(ofLarge).singleElement().isInstanceOf(PeerException.class);
            assertThat(outcomes).hasSize(late).allMatch(PeerException.class::isInstance);
            assertThatThrownBy(() -> remote.tryGet(0, copy, 0, SMALL, outcomes::add))
                    .isInstanceOf(PeerException.class);
            assertThat(btl.counters().get("rxe0").get("rma_native")).isPositive();
        } finally {
            victim.destroyForcibly();
        }
    }

    private static void await(Context context, BooleanSupplier done) {
        for (long start = System.nanoTime(); !done.getAsBoolean(); context.progressOrIdle()) {
            assertThat(System.nanoTime() - start).as("the wait").isLessThan(PATIENCE_NANOS);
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
