package io.jbtl.loading;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.Btl;
import io.jbtl.tck.LocalJob;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Providers are found in a JVM of their own, which has no JUnit. The probe must lie outside the modules' packages. */
class LoadingTest {
    @TempDir
    Path folder;

    public static final class Probe {
        private Probe() {}

        public static void main(String[] args) {
            LocalJob.of(1)
                    .run(btl -> System.out.println(
                            btl.context(0).endpoint(0).route().domain()));
            try (Btl btl = Btl.open()) {
                System.out.println(
                        btl.counters().keySet() + " in " + Btl.class.getModule().getName());
            }
        }
    }

    private static String pathOf(String... classes) {
        return Stream.of(classes).map(LoadingTest::locationOf).collect(Collectors.joining(File.pathSeparator));
    }

    private static String locationOf(String name) {
        try {
            var source = Class.forName(name).getProtectionDomain().getCodeSource();
            return Path.of(source.getLocation().toURI()).toString();
        } catch (ReflectiveOperationException | URISyntaxException e) {
            throw new AssertionError(e);
        }
    }

    private static String product() {
        return pathOf(
                "io.jbtl.spi.Btl",
                "io.jbtl.memory.RawSegment",
                "io.jbtl.params.Params",
                "com.typesafe.config.Config",
                "io.jbtl.tck.LocalJob");
    }

    private List<String> java(String... arguments) throws Exception {
        Path output = folder.resolve("output");
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.add("-XX:TieredStopAtLevel=1");
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .redirectOutput(output.toFile())
                .redirectErrorStream(true)
                .start();
        process.waitFor(1, TimeUnit.MINUTES);
        process.destroyForcibly();
        return Files.readAllLines(output);
    }

    @Test
    void onTheClassPath() throws Exception {
        String probe = Probe.class.getName();
        assertThat(java("-cp", product() + File.pathSeparator + pathOf(probe), probe))
                .containsExactly("memory", "[memory] in null");
    }

    @Test
    void onTheModulePath() throws Exception {
        String probe = Probe.class.getName();
        assertThat(java("-p", product(), "--add-modules", "io.jbtl.spi", "-cp", pathOf(probe), probe))
                .containsExactly("memory", "[memory] in io.jbtl.spi");
    }

    @Test
    void theExampleProviderCarriesMessages() throws Exception {
        assertThat(java("-cp", product(), System.getProperty("jbtl.root") + "/examples/QueueProvider.java"))
                .containsExactly("hello over queue");
    }
}
