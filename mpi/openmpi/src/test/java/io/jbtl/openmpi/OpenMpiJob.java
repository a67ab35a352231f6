package io.jbtl.openmpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Launches real jobs on this machine with the checkout's script, which may first have to build. */
final class OpenMpiJob {
    private OpenMpiJob() {}

    /** Returns the output of a job that must end with the status. */
    static String run(Path folder, int ranks, int status, String domain, String... program) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("jbtl.root") + "/scripts/jbtl",
                "run",
                "-n",
                String.valueOf(ranks),
                "-XX:TieredStopAtLevel=1",
                "-XX:CompileThresholdScaling=5"));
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
        var builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Process job = builder.start();
        boolean ended = job.waitFor(Duration.ofMinutes(4));
        job.destroy();
        String output = Files.readString(log).replaceFirst("^jbtl: building .*\n", "");
        assertThat(ended && job.exitValue() == status).as(output).isTrue();
        return output;
    }
}
