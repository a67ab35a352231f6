package io.jbtl.cli;

import io.jbtl.bench.tune.Tuner;
import io.jbtl.cli.launch.LaunchCommand;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.params.Param;
import io.jbtl.spi.modex.LaunchVariables;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

/** {@code jbtl tune}: starts ranks that run {@link Tuner}, or becomes one if a launcher has started this command. */
@Command(
        name = "tune",
        description =
                "Measures other values of the transports' and collectives' parameters, and writes the best to a file for --tune.",
        footer =
                "Options of jbtl run give the job's shape and the values to start from, as do -n, --host, --ranks-per-jvm, --mca and --tune."
                        + " By default there are two ranks, with a JVM each. mpirun, mpiexec or srun may start this command too.",
        sortOptions = false)
final class TuneCommand implements Callable<Integer> {
    private static final Param<Duration> TIME = Param.duration(
            "time", Duration.ofSeconds(40), Duration.ofSeconds(5), Duration.ofDays(1), ChronoUnit.SECONDS);

    @Option(
            names = "--time",
            paramLabel = "TIME",
            description = "The most time to take, as in 90 or 5min. Default: 40s.")
    private String time = TIME.defaultText();

    @Option(names = "--output", paramLabel = "FILE", description = "The file to write. Default: tuned.properties.")
    private Path output = Path.of("tuned.properties");

    @Option(names = "--force", description = "Replaces that file if it exists.")
    private boolean force;

    @Unmatched
    private List<String> ofJob = new ArrayList<>();

    static CommandLine create() {
        return new CommandLine(new TuneCommand()).setPosixClusteredShortOptionsAllowed(false);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        long millis;
        try {
            millis = TIME.type().parse(time).toMillis()
                    - ManagementFactory.getRuntimeMXBean().getUptime();
        } catch (IllegalArgumentException e) {
            throw new UsageException("bad value for --time '" + time + "': " + e.getMessage());
        }
        var launch = new LaunchVariables(System.getenv());
        boolean isRank =
                (launch.size() > 1 || launch.rank() > 0 || System.getenv("PMI_PORT") != null) && !launch.isOnItsOwn();
        List<String> words = new ArrayList<>(List.of("--api", "none", "--ranks-per-jvm", "1"));
        words.addAll(ofJob);
        words.addAll(List.of(
                Tuner.class.getName(),
                output.toAbsolutePath().toString(),
                Boolean.toString(force),
                Long.toString(millis)));
        LaunchLine line = LaunchLine.parse(isRank ? "rank" : "run", words);
        if (!line.main().equals(Tuner.class.getName())) {
            throw new UsageException("jbtl tune takes no program, but has '" + line.main() + "'.");
        } else if (!isRank && !line.countsOrPlacesRanks()) {
            words.addAll(0, List.of("-n", "2"));
            line = LaunchLine.parse("run", words);
        }
        return LaunchCommand.execute(line);
    }
}
