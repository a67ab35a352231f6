package io.jbtl.uct;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ThreadAffinityTest {
    private static String allowed() throws IOException {
        return Files.readString(Path.of("/proc/thread-self/status"))
                .replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
    }

    @Test
    void itBindsTheCallerAloneAndRefusesAnEmptySet() throws Exception {
        String before = allowed();
        String last = before.replaceFirst(".*[-,]", "");
        var bound = new FutureTask<>(() -> {
            BitSet processors = new BitSet();
            assertThat(ThreadAffinity.bind(processors)).isFalse();
            processors.set(Integer.parseInt(last));
            assertThat(ThreadAffinity.bind(processors)).isTrue();
            return allowed();
        });
        Thread.ofPlatform().start(bound);
        assertThat(bound.get()).isEqualTo(last);
        assertThat(allowed()).isEqualTo(before);
    }
}
