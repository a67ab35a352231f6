package io.jbtl.integration.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.MergedJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real verbs. The guest is slow, so it boots once and runs {@link VerbsCases} in one JVM for each UCX. */
@Tag("slow")
class SoftRoceTest {
    private static final int NO_GUEST = 126;
    private static final Pattern PACKET = Pattern.compile("tos 0x(\\p{XDigit}+).*proto UDP \\(17\\), length (\\d+)\\)");

    /** Takes the rigs' folder, the recent UCX's prefix, and the Java command. */
    private static final String SCRIPT = """
            source "$1/roce-veth.sh"
            recent=$2
            shift 2
            # Without this, ud_verbs of 1.13.1 drops every packet on a Soft-RoCE device.
            export UCX_UD_VERBS_ETH_DGID_CHECK=n UCX_LOG_LEVEL=error
            for ucx in system recent; do
              tcpdump -i veth2 -n -v -l --immediate-mode 'src 198.51.100.1 and udp dst port 4791' >/tmp/packets 2>/tmp/capture &
              until grep -qs listening /tmp/capture; do kill -0 $! && sleep 0.2 || exit; done
              export JBTL_UCX_HOME= OTHER_UCX_HOME=$recent JBTL_JOB_DIR=$(mktemp -d) JBTL_RANK=0 JBTL_SIZE=2
              [[ $ucx == system ]] || export JBTL_UCX_HOME=$recent OTHER_UCX_HOME=
              "$@" >/out/$ucx.log 2>&1
              kill $! && wait $!
              rm /tmp/capture
              mv /tmp/packets /out/$ucx.packets
            done
            """;

    @TempDir
    static Path out;

    private static String console;

    @BeforeAll
    static void runInTheGuest() throws IOException, InterruptedException {
        String recent = System.getenv("JBTL_TEST_UCX_HOME");
        assumeTrue(recent != null, "JBTL_TEST_UCX_HOME does not name a second UCX; scripts/test sets it");
        Path rigs = Checkout.ROOT.resolve("scripts/rigs");
        String jdk = System.getProperty("java.home");
        List<String> command =
                new ArrayList<>(List.of(rigs + "/in-roce-guest", "--timeout", "380", "--out", out.toString()));
        command.addAll(0, JobLaunch.AHEAD_OF_OTHER_TESTS);
        for (String folder : List.of(rigs.toString(), recent, jdk)) {
            command.addAll(List.of("--share", folder));
        }
        command.addAll(List.of("bash", "-c", SCRIPT, "bash", rigs.toString(), recent));
        command.addAll(List.of(
                jdk + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-cp",
                "/out/" + copyClassPath().getFileName(),
                VerbsCases.class.getName()));
        Path log = out.resolve("console");
        int status = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        console = Files.readString(log);
        assumeTrue(status != NO_GUEST, console);
        console += "The guest ended with " + status + ".\n";
    }

    /** One jar of what the cases need: each look-up of a file on this machine is slow in the guest. */
    private static Path copyClassPath() throws IOException {
        return MergedJar.write(out.resolve("cases.jar"), "(jbtl|config|assertj-core)-.*");
    }

    @TestFactory
    Stream<DynamicTest> cases() {
        return Stream.of("system", "recent")
                .flatMap(ucx -> VerbsCases.all().keySet().stream()
                        .map(name -> dynamicTest(name + ", on the " + ucx + " UCX", () -> assertPassed(ucx, name))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"system", "recent"})
    void eachLevelsTrafficClassIsOnTheWire(String ucx) throws IOException {
        assertPassed(ucx, VerbsCases.PRIORITIES);
        // Each endpoint's messages have a size of their own, and all headers together take less than a step.
        Map<Integer, Set<Integer>> classesBySize = new TreeMap<>();
        PACKET.matcher(Files.readString(out.resolve(ucx + ".packets")))
                .results()
                .forEach(packet -> classesBySize
                        .computeIfAbsent(Integer.parseInt(packet.group(2)) / VerbsCases.SIZE_STEP, _ -> new TreeSet<>())
                        .add(Integer.parseInt(packet.group(1), 16)));
        assertThat(classesBySize)
                .containsEntry(1, Set.of(VerbsCases.URGENT_CLASS))
                .containsEntry(2, Set.of(VerbsCases.BULK_CLASS))
                .as("UCX's default on RoCE")
                .containsEntry(3, Set.of(106));
    }

    private static void assertPassed(String ucx, String name) throws IOException {
        Path file = out.resolve(ucx + ".log");
        String log = Files.exists(file) ? Files.readString(file) : "";
        assertThat(log.lines().anyMatch(line -> line.startsWith("passed " + name + " in ")))
                .withFailMessage("\"%s\" did not pass on the %s UCX:%n%s%s", name, ucx, log, console)
                .isTrue();
    }
}
