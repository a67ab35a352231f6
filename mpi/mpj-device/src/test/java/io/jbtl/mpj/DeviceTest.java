package io.jbtl.mpj;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link DeviceScenarios} in real processes, on the stock jar. */
@Timeout(120)
class DeviceTest {
    @TempDir
    Path folder;

    @TestFactory
    Stream<DynamicTest> posix() throws Exception {
        return over("posix");
    }

    @TestFactory
    Stream<DynamicTest> tcp() throws Exception {
        return over("tcp");
    }

    private Stream<DynamicTest> over(String domain) throws Exception {
        MpjJob run = MpjJob.of(3, domain, DeviceScenarios.class.getName(), folder.toString());
        Stream<DynamicTest> cases = DeviceScenarios.cases().stream()
                .map(method -> dynamicTest(
                        method.getName(),
                        () -> assertThat(run.out().lines())
                                .withFailMessage(run::err)
                                .filteredOn(line -> line.endsWith(" passed " + method.getName()))
                                .hasSize(3)));
        return Stream.concat(cases, Stream.of(dynamicTest("the job ends well", () -> {
            assertThat(run.status()).withFailMessage(run::err).isZero();
            assertThat(run.out()).contains("over " + domain);
        })));
    }
}
