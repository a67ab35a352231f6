package io.jbtl.cli;

import io.jbtl.bench.tune.Tuner;
import io.jbtl.cli.launch.LaunchCommand;
import io.jbtl.cli.options.Allocation;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import io.jbtl.params.Param;
import io.jbtl.spi.modex.LaunchVariables;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
                "Options of jbtl run give the job's shape and the values to start from, such as -n, --host, --ranks-per-jvm, --mca and --tune."
                        + " By default it measures two ranks with a JVM each, and then two in one JVM. mpirun, mpiexec or srun may start this command too.",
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
            millis = TIME.type().parse(time).toMillis();
        } catch (IllegalArgumentException e) {
            throw new UsageException("bad value for --time '" + time + "': " + e.getMessage());
        }
        var launch = new LaunchVariables(System.getenv());
        if (launch.rank() <= 0) {
            checkOutput();
        }
        boolean isRank =
                (launch.size() > 1 || launch.rank() > 0 || System.getenv("PMI_PORT") != null) && !launch.isOnItsOwn();
        Tuner.Mode mode = force ? Tuner.Mode.REPLACE : Tuner.Mode.CREATE;
        String command = isRank ? "rank" : "run";
        LaunchLine asGiven = job(command, mode, millis);
        if (!asGiven.main().equals(Tuner.class.getName())) {
            throw new UsageException("tune takes no program, but has '" + asGiven.main() + "'.");
        } else if (isRank || asGiven.countsOrPlacesRanks()) {
            return LaunchCommand.execute(job(command, mode, millis, "--ranks-per-jvm", "1"));
        } else if (asGiven.has(LaunchOption.RANKS_PER_JVM)
                || Allocation.of(System.getenv()).tasks().size() > 1) {
            return LaunchCommand.execute(job("run", mode, millis, "-n", "2", "--ranks-per-jvm", "1"));
        }
        // The ranks of a job on this machine may have a JVM each or share one, and each way has its own transport.
        int status = LaunchCommand.execute(job("run", mode, millis * 4 / 5, "-n", "2", "--ranks-per-jvm", "1"));
        // The second has its fifth of the time even if the first had to write jbtl's caches.
        long end = Math.max(millis, ManagementFactory.getRuntimeMXBean().getUptime() + millis / 5);
        return status != 0
                ? status
                : LaunchCommand.execute(job("run", Tuner.Mode.EXTEND, end, "-n", "2", "--ranks-per-jvm", "2"));
    }

    /** It comes before the launch, which may have to wait in a queue. */
    private void checkOutput() {
        if (Files.exists(output) && !(force && Files.isRegularFile(output))) {
            throw new UsageException(
                    output + " exists. Give another --output" + (force ? "." : ", or --force to replace it."));
        } else if (!Files.isDirectory(output.toAbsolutePath().resolveSibling(""))) {
            throw new UsageException("the folder of " + output + " does not exist. Give another --output.");
        } else if (output.toString().toLowerCase(Locale.ROOT).endsWith(".hocon")) {
            throw new UsageException(output + " would be read as HOCON. Give an --output that ends in .properties.");
        }
    }

    /** Returns a job that ends {@code millis} after this command's start. The user's options take precedence over {@code defaults}. */
    private LaunchLine job(String command, Tuner.Mode mode, long millis, String... defaults) {
        List<String> words = new ArrayList<>(List.of("--api", "none"));
        words.addAll(List.of(defaults));
        words.addAll(ofJob);
        long left = millis - ManagementFactory.getRuntimeMXBean().getUptime();
        words.addAll(
                List.of(Tuner.class.getName(), output.toAbsolutePath().toString(), mode.name(), Long.toString(left)));
        try {
            return LaunchLine.parse(command, words);
        } catch (UsageException e) {
            throw new UsageException(e.getMessage() + " For --time, --output and --force, see 'jbtl tune --help'.");
        }
    }
}
