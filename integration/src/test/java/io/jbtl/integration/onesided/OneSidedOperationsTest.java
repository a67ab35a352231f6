package io.jbtl.integration.onesided;

import io.jbtl.integration.harness.CaseMatrix;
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
class OneSidedOperationsTest {
    @TestFactory
    Stream<DynamicTest> onUct() {
        CaseMatrix matrix = new CaseMatrix(2);
        for (OneSidedPath setup : EnumSet.complementOf(EnumSet.of(OneSidedPath.MEMORY))) {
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
                .run(btl -> suite(btl, OneSidedPath.MEMORY));
    }

    private static void suite(Btl btl, OneSidedPath setup) {
        OneSidedRank party = setup.party(btl);
        OneSidedOperationChecks.run(party, setup);
        OneSidedFaultChecks.run(party, setup);
    }
}
