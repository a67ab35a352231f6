package io.jbtl.integration.provider;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankChecks;
import io.jbtl.tck.ProviderKit;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Every rule of the SPI on every path of UCT. A JVM loads one UCX, so each version gets a JVM of its own. */
@Tag("slow")
public class UctKitTest {
    @TestFactory
    Stream<DynamicTest> rules() {
        return RankChecks.tests(
                all().map(DynamicTest::getDisplayName).toList(),
                ucx -> JobLaunch.of(1, UctKitTest.class).ucx(ucx));
    }

    private static Stream<DynamicTest> all() {
        return ForcedTransport.ALL.stream()
                .filter(ForcedTransport::isUct)
                .flatMap(transport -> new ProviderKit(new UctProviderFactory(transport)) {}.rules()
                        .map(rule -> DynamicTest.dynamicTest(
                                rule.getDisplayName() + ", over " + transport, rule.getExecutable())));
    }

    /** Runs the rules whose names match the argument, or all. */
    public static void main(String[] args) {
        all().filter(rule -> args.length == 0 || rule.getDisplayName().matches(args[0]))
                .forEach(rule -> RankChecks.check(rule.getDisplayName(), rule.getExecutable()));
    }
}
