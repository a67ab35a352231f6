package io.jbtl.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.launch.LauncherLibc;
import io.jbtl.cli.launch.SearchPath;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import io.jbtl.cli.options.Placement;
import io.jbtl.cli.program.ProgramOptions;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds {@code srun}, {@code mpirun} or {@code mpiexec}, and becomes it. That then starts {@code jbtl rank} on each machine. */
public final class ClusterLauncher {
    private ClusterLauncher() {}

    /** Prints the other launcher's command and replaces this process with it. Returns only to say that it could not. */
    public static IOException become(LaunchLine line, List<Placement> placements) throws IOException {
        // A mistake shows once, here, and not on every machine.
        for (LaunchLine program : line.programs()) {
            var _ = ProgramOptions.read(program, Placement.MAX_RANKS);
        }
        if (line.has(LaunchOption.KEEP_GOING)) {
            throw line.usage(
                    "--keep-going is for one machine, as with --host localhost. Otherwise start mpirun or srun yourself, with its own option.");
        }
        var dialect = new Dialect(new ClusterJob(line, placements));
        boolean needsMpirun = placements.getFirst().needsMpirun();
        Optional<Path> mpirun = SearchPath.find("mpirun").or(() -> SearchPath.find("mpiexec"));
        Optional<Path> srun = SearchPath.find("srun");
        List<String> command = new ArrayList<>();
        if (srun.isPresent() && (mpirun.isEmpty() || (System.getenv("SLURM_JOB_ID") != null && !needsMpirun))) {
            command.add(srun.get().toString());
            String protocols = output(new ProcessBuilder(command.getFirst(), "--mpi=list").redirectErrorStream(true));
            Optional<Path> scontrol =
                    SearchPath.find("scontrol").filter(_ -> System.getenv("SLURM_JOB_NODELIST") != null);
            String nodes = scontrol.isEmpty()
                    ? ""
                    : output(new ProcessBuilder(scontrol.get().toString(), "show", "hostnames"));
            command.addAll(dialect.srun(
                    protocols.contains("pmi2") && !protocols.contains("pmix") ? "pmi2" : "pmix",
                    nodes.lines().toList()));
        } else if (mpirun.isEmpty() && needsMpirun) {
            throw new UsageException("only Open MPI's mpirun can honour "
                    + String.join(" and ", placements.getFirst().unknown) + ", and it is not on the PATH.");
        } else {
            command.add(mpirun.isPresent() ? mpirun.get().toString() : installed());
            String version = output(new ProcessBuilder(command.getFirst(), "--version").redirectErrorStream(true));
            command.addAll(
                    version.contains("HYDRA") || version.contains("Intel") ? dialect.hydra() : dialect.openMpi());
        }
        System.err.println(
                "jbtl: " + command.stream().map(ClusterLauncher::quoted).collect(joining(" ")));
        return LauncherLibc.exec(command, Map.of(), null);
    }

    /** Asks the script that started this command for a launcher, which it may have to install. */
    private static String installed() throws IOException {
        String script = System.getProperty(ClusterJob.COMMAND_PROPERTY);
        String path = script == null
                ? ""
                : output(new ProcessBuilder(script, "--find-launcher").redirectError(Redirect.INHERIT))
                        .strip();
        if (path.isEmpty()) {
            throw new UsageException(
                    "the job names other machines, and none of mpirun, mpiexec and srun is on the PATH to start it."
                            + " Install mpich or Open MPI on every machine, or let the ranks meet at JBTL_ROOT.");
        }
        return path;
    }

    private static String output(ProcessBuilder command) throws IOException {
        Process process = command.start();
        process.getOutputStream().close();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }

    /** For the printed line only, so that it can be pasted into a shell. */
    private static String quoted(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
