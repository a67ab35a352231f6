package io.jbtl.cli.launch;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.cli.UsageException;
import io.jbtl.cli.diagnosis.Diagnostics;
import io.jbtl.cli.diagnosis.RankTimeout;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.RanksPerJvm;
import io.jbtl.cli.program.Program;
import io.jbtl.cli.program.ProgramOptions;
import io.jbtl.cli.program.RankJvm;
import io.jbtl.cli.program.ResolvedProgram;
import io.jbtl.cli.rank.RankMain;
import io.jbtl.cli.threads.SharedJvm;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.LaunchVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** {@code jbtl rank}. This process becomes the rank, so that its launcher's signals and binding apply to it. */
final class RankExec {
    private RankExec() {}

    /** Returns only to say that the rank's JVM could not be started. */
    static IOException become(LaunchLine line) throws IOException, InterruptedException {
        refuseLauncherWithoutPmix();
        int perJvm = Math.max(1, RanksPerJvm.read(line));
        if (perJvm == RanksPerJvm.ALL) {
            throw line.usage(
                    "jbtl rank is one process of a job, so --ranks-per-jvm needs the number of ranks that it adds.");
        }
        int ranks = perJvm
                * variable(
                        ClusterLauncher.MAX_RANKS,
                        JobDirectory.SIZE_VARIABLE,
                        "OMPI_COMM_WORLD_SIZE",
                        "SLURM_STEP_NUM_TASKS");
        Program program = ProgramOptions.read(line, ranks);
        Path folder = SessionDirectory.createPrivate(temporaryFolder(), "jbtl-rank-", 1);
        try {
            RankJvm jvm = RankJvm.prepare(
                    program,
                    ResolvedProgram.of(program, folder),
                    ranks,
                    localProcesses() * perJvm,
                    perJvm,
                    folder,
                    RankMain.OWN_FOLDER);
            Diagnostics diagnostics = program.diagnostics();
            List<String> own = new ArrayList<>();
            for (int i = 0; i < perJvm; i++) {
                own.addAll(diagnostics.jvmOptionsOf(perJvm * variable(0, JobDirectory.RANK_VARIABLE, "PMIX_RANK") + i));
            }
            if (perJvm > 1 && LauncherLibc.IS_LINUX) {
                own.add("-D" + SharedJvm.CPUS + "="
                        + CpuBinding.format(CpuBinding.divide(CpuBinding.allowedCpus(), perJvm), ";"));
            }
            if (diagnostics.timeout() != null) {
                own.add("-D" + RankTimeout.PROPERTY + "="
                        + diagnostics.timeout().toMillis());
            }
            return LauncherLibc.exec(jvm.commandWith(own), jvm.environment(), program.workingDirectory());
        } finally {
            SessionDirectory.delete(folder);
        }
    }

    /** Returns the first of these variables that holds a number. Whoever opens the job reports one that does not. */
    private static int variable(int otherwise, String... names) {
        for (String name : names) {
            try {
                return Integer.parseInt(System.getenv().getOrDefault(name, ""));
            } catch (NumberFormatException _) {
                // The next may.
            }
        }
        return otherwise;
    }

    /** Opening would refuse too, but only after the program has been compiled and has started. */
    private static void refuseLauncherWithoutPmix() {
        var launch = new LaunchVariables(System.getenv());
        try {
            if (System.getenv("PMIX_RANK") == null
                    && System.getenv(JobDirectory.DIRECTORY_VARIABLE) == null
                    && !launch.isOnItsOwn()) {
                launch.refuseIfOneOfMany();
            }
        } catch (BtlException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    /** Returns how many processes the launcher has started on this machine, as far as its variables tell. */
    private static int localProcesses() {
        List<String> nodes = List.of(
                System.getenv().getOrDefault(JobDirectory.NODES_VARIABLE, "").split(",", -1));
        int rank = variable(0, JobDirectory.RANK_VARIABLE);
        if (System.getenv(JobDirectory.DIRECTORY_VARIABLE) != null) {
            return nodes.size() > 1 && rank >= 0 && rank < nodes.size()
                    ? Collections.frequency(nodes, nodes.get(rank))
                    : variable(1, JobDirectory.SIZE_VARIABLE);
        }
        // Slurm writes each node's count, as in 4(x2),3. The fullest node stands for all.
        int fullest = 1;
        for (String count :
                System.getenv().getOrDefault("SLURM_STEP_TASKS_PER_NODE", "").split("\\(x\\d+\\)|,", -1)) {
            fullest = count.matches("\\d{1,9}") ? Math.max(fullest, Integer.parseInt(count)) : fullest;
        }
        return variable(fullest, "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS");
    }

    /** A PMIx launcher removes its own folder however the job ends. */
    private static Path temporaryFolder() {
        String launchers = System.getenv("PMIX_SERVER_TMPDIR");
        return launchers != null && Files.isWritable(Path.of(launchers))
                ? Path.of(launchers).toAbsolutePath()
                : SessionDirectory.temporaryFolder();
    }
}
