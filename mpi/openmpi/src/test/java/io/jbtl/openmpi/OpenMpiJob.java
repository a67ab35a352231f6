package io.jbtl.openmpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Launches real jobs on this machine. */
final class OpenMpiJob {
    private OpenMpiJob() {}

    /** Returns the output of a job that must end with the status. */
    static String run(Path folder, int ranks, int status, String domain, String... program) throws Exception {
        String classPath = System.getProperty("java.class.path");
        String quick = "-XX:TieredStopAtLevel=1";
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                quick,
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                classPath,
                "io.jbtl.cli.Main",
                "run",
                "-n",
                String.valueOf(ranks),
                quick,
                "-cp",
                classPath));
        command.addAll(
                domain.startsWith("jvm ")
                        ? List.of("--ranks-per-jvm", domain.substring(4), "--mca", "btl_uct_memory_domains", "posix")
                        : domain.startsWith("nio ")
                                ? List.of("--mca", "btl", "nio", "--mca", "btl_nio_modules", domain.substring(4))
                                : List.of(
                                        "--mca",
                                        "btl_uct_memory_domains",
                                        domain,
                                        "--mca",
                                        "btl_uct_tcp_devices",
                                        "lo"));
        command.addAll(List.of(program));
        Path log = folder.resolve("log");
        Process job = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        boolean ended = job.waitFor(Duration.ofMinutes(4));
        job.destroy();
        String output = Files.readString(log);
        assertThat(ended && job.exitValue() == status).as(output).isTrue();
        return output;
    }
}
