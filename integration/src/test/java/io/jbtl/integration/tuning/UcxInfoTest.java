package io.jbtl.integration.tuning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.UcxVersion;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** UCX's own tool is the oracle for the limits and flags that discovery finds. */
@Timeout(60)
@Tag("slow")
class UcxInfoTest {
    private static final int HEADER = 24;
    private static final Map<String, String> MOVED = Map.of(
            "UCX_SELF_SEG_SIZE", "3000",
            "UCX_POSIX_SEG_SIZE", "4k",
            "UCX_SYSV_SEG_SIZE", "20000",
            "UCX_TCP_TX_SEG_SIZE", "16k",
            "UCX_TCP_RX_SEG_SIZE", "128k",
            "UCX_TCP_PUT_ENABLE", "n");

    @ParameterizedTest
    @CsvSource({"SYSTEM,false", "SYSTEM,true", "RECENT,false", "RECENT,true"})
    void limitsFollowUct(UcxVersion ucx, boolean moved) throws Exception {
        Map<String, String> settings = moved ? MOVED : Map.of();
        String oracle = ucxInfo(ucx, settings);
        JobLaunch launch = JobLaunch.jbtl("info", "--parsable").ucx(ucx);
        settings.forEach(launch::env);
        List<String> ours = launch.run().assertSuccess().lines();

        for (String md : List.of("self", "posix", "sysv", "tcp")) {
            String section =
                    oracle.split("# Memory domain: " + md + "\n", -1)[1].split("# Memory domain: ", -1)[0];
            long bcopy = size(section, "am_bcopy");
            long largest = Math.max(bcopy, size(section, "am_zcopy"));
            String prefix = "btl_uct_" + md;
            assertThat(ours)
                    .contains(
                            prefix + "_eager_limit=" + (bcopy - HEADER),
                            prefix + "_max_send_size=" + (largest - HEADER));
            assertThat(bcopy == 8192 || bcopy == 8256)
                    .as("%s has UCX's default", md)
                    .isEqualTo(!moved);

            List<String> flags = ours.stream()
                    .filter(line -> line.startsWith(prefix + "_flags="))
                    .flatMap(Pattern.compile("[=,]")::splitAsStream)
                    .toList();
            assertThat(flags.contains("put")).as("put on " + md).isEqualTo(section.matches("(?s).* put_[bz]copy:.*"));
            assertThat(flags.contains("get")).as("get on " + md).isEqualTo(section.matches("(?s).* get_[bz]copy:.*"));
            assertThat(flags.contains("atomics")).as("atomics on " + md).isEqualTo(section.contains("atomic_add:"));
        }
    }

    private static long size(String section, String attribute) {
        Matcher line = Pattern.compile(" " + attribute + ": <= (\\d+)(K?)").matcher(section);
        return line.find() ? Long.parseLong(line.group(1)) << (line.group(2).isEmpty() ? 0 : 10) : 0;
    }

    /** ucx_info listens on every device that it finds, so it gets a network of its own. */
    private static String ucxInfo(UcxVersion ucx, Map<String, String> settings)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder();
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.startsWith("UCX_"));
        environment.putAll(settings);
        environment.merge("PATH", "/usr/sbin:/sbin", (path, more) -> path + ":" + more);
        ucx.select(environment);
        String home = environment.get("JBTL_UCX_HOME");
        String tool =
                home == null ? "ucx_info" : Path.of(home, "bin", "ucx_info").toString();
        Process process = builder.command("unshare", "-rn", "sh", "-c", "ip link set lo up && exec \"$0\" -d", tool)
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assumeTrue(process.waitFor() == 0, () -> "needs ucx_info, ip and network namespaces: " + output);
        return output;
    }
}
