package io.jbtl.integration.tuning;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.RankSupport;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Rank 1 can take less than rank 0 could send. They still talk, at what both can take. */
@Tag("slow")
class UnequalRanksTest {
    @TestFactory
    Stream<DynamicTest> nobodySendsMoreThanTheReceiverCanTake() {
        CaseMatrix matrix = new CaseMatrix(2);
        for (ForcedTransport transport : ForcedTransport.MAIN_OF_UCT) {
            matrix.addUnopened("lower limits and a tiny ring on one rank over " + transport, params -> {
                transport.params().forEach(params::set);
                params.set("btl_uct_ring_threshold", 0);
                if (RankSupport.rank() == 1) {
                    params.set("btl_uct_eager_limit", 100)
                            .set("btl_uct_max_send_size", 300)
                            .set("btl_uct_ring_size", 256);
                }
                assertThat(ObservedLimits.shownBy(params, transport.domain())).isEqualTo(new ObservedLimits(100, 300));
            });
        }
        // Last, because the environment stays changed.
        for (ForcedTransport transport : ForcedTransport.MAIN_OF_UCT) {
            matrix.addUnopened("smaller UCX buffers on one rank over " + transport, params -> {
                transport.params().forEach(params::set);
                if (RankSupport.rank() == 1) {
                    Stream.of("UCX_POSIX_SEG_SIZE", "UCX_TCP_TX_SEG_SIZE", "UCX_TCP_RX_SEG_SIZE")
                            .forEach(variable -> setenv(variable, "2048"));
                }
                assertThat(ObservedLimits.shownBy(params, transport.domain()))
                        .isEqualTo(new ObservedLimits(2024, 2024));
            });
        }
        return matrix.tests();
    }

    /** UCX reads the environment whenever an iface opens, and a launch gives all ranks the same one. */
    private static void setenv(String name, String value) {
        Linker linker = Linker.nativeLinker();
        try (Arena arena = Arena.ofConfined()) {
            int status = (int) linker.downcallHandle(
                            linker.defaultLookup().findOrThrow("setenv"),
                            FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT))
                    .invokeExact(arena.allocateFrom(name), arena.allocateFrom(value), 1);
            assertThat(status).isZero();
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
