package io.jbtl.cli.launch;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.cli.UsageException;
import io.jbtl.cli.diagnosis.Diagnostics;
import io.jbtl.cli.diagnosis.RankTimeout;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.program.Program;
import io.jbtl.cli.program.ProgramOptions;
import io.jbtl.cli.program.RankJvm;
import io.jbtl.cli.rank.RankMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code jbtl rank}. This process becomes the rank, so that its launcher's signals and binding apply to it. */
final class RankExec {
    private RankExec() {}

    /** Returns only to say that the rank's JVM could not be started. */
    static IOException become(LaunchLine line) throws IOException, InterruptedException {
        refuseLauncherWithoutPmix(System.getenv());
        Program program = ProgramOptions.read(
                line,
                variable(
                        ClusterLauncher.MAX_RANKS,
                        JobDirectory.SIZE_VARIABLE,
                        "OMPI_COMM_WORLD_SIZE",
                        "SLURM_STEP_NUM_TASKS"));
        Path folder = SessionDirectory.createPrivate(temporaryFolder(), "jbtl-rank-");
        try {
            RankJvm jvm = RankJvm.prepare(program, folder, RankMain.OWN_FOLDER);
            Diagnostics diagnostics = program.diagnostics();
            List<String> own =
                    new ArrayList<>(diagnostics.jvmOptionsOf(variable(0, JobDirectory.RANK_VARIABLE, "PMIX_RANK")));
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

    /** Each rank would take itself for a whole job, and would silently compute wrong results. */
    private static void refuseLauncherWithoutPmix(Map<String, String> environment) {
        if (environment.containsKey("PMIX_RANK") || environment.containsKey(JobDirectory.DIRECTORY_VARIABLE)) {
            return;
        }
        for (String variable : List.of("SLURM_STEP_NUM_TASKS", "PMI_SIZE")) {
            String size = environment.getOrDefault(variable, "1");
            if (!size.equals("1")) {
                throw new UsageException(variable + " says that this is one of " + size + " ranks, but the launcher"
                        + " offers no PMIx. Use srun --mpi=pmix, or Open MPI's mpirun.");
            }
        }
    }

    /** A PMIx launcher removes its own folder however the job ends. */
    private static Path temporaryFolder() {
        String launchers = System.getenv("PMIX_SERVER_TMPDIR");
        return launchers != null && Files.isWritable(Path.of(launchers))
                ? Path.of(launchers).toAbsolutePath()
                : SessionDirectory.temporaryFolder();
    }
}
