package io.jbtl.integration.onesided;

import io.jbtl.integration.harness.Matrix;
import io.jbtl.spi.Btl;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.memory.MemoryComponent;
import java.util.EnumSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** One suite of operations and faults, over every path. */
@Tag("slow")
class OneSidedTest {
    @TestFactory
    Stream<DynamicTest> onUct() {
        Matrix matrix = new Matrix(2);
        for (Setup setup : EnumSet.complementOf(EnumSet.of(Setup.MEMORY))) {
            matrix.addUnopened("every operation, " + setup, params -> {
                try (Btl btl = setup.open(params)) {
                    suite(btl, setup);
                }
            });
        }
        return matrix.tests();
    }

    @Test
    void onAProviderThatHasOnlyMessagesAndRefusesMany() {
        LocalJob.of(2)
                .component(new MemoryComponent())
                .set("btl_memory_retry_percent", 30)
                .set("btl_memory_queue_depth", 4)
                .run(btl -> suite(btl, Setup.MEMORY));
    }

    private static void suite(Btl btl, Setup setup) {
        Party party = setup.party(btl);
        Operations.run(party, setup);
        Faults.run(party, setup);
    }
}
