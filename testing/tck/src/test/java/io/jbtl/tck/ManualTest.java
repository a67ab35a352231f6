package io.jbtl.tck;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.tck.memory.MemoryComponent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
    @Test
    void theManualListsExactlyTheRulesThatAreTested() throws IOException {
        ProviderFactory factory = new MemoryFactory(new MemoryComponent(), Map.of());
        FailureKit failures = new FailureKit(factory) {
            @Override
            protected void kill(int rank) {}
        };
        Stream<String> tested = Stream.concat(new ProviderKit(factory) {}.rules(), failures.rules())
                .map(test -> "- **" + test.getDisplayName().replaceFirst(" ", "** ") + ".");
        assertThat(Files.readAllLines(Path.of(System.getProperty("jbtl.root"), "docs", "providers.md")))
                .filteredOn(line -> line.matches("- \\*\\*\\d.*"))
                .containsExactlyElementsOf(tested.toList());
    }
}
