package io.jbtl.cli.launch;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.cli.UsageException;
import io.jbtl.cli.program.Program;
import io.jbtl.cli.program.ProgramOptions;
import io.jbtl.cli.program.RankJvm;
import io.jbtl.cli.rank.RankMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code jbtl rank}. This process becomes the rank, so that the launcher's signals and binding apply to it. */
@Command(name = "rank", description = "Runs a program as one rank, for mpirun or srun to start.", sortOptions = false)
public final class RankCommand implements Callable<Integer> {
    @Mixin
    private ProgramOptions options = new ProgramOptions();

    @Override
    public Integer call() throws IOException {
        refuseLauncherWithoutPmix(System.getenv());
        Program program = options.program();
        Path folder = Files.createTempDirectory(temporaryFolder(), "jbtl-rank-");
        try {
            throw LauncherLibc.exec(RankJvm.prepare(program, folder, RankMain.OWN_FOLDER));
        } finally {
            SessionDirectory.delete(folder);
        }
    }

    /** Each rank would take itself for a whole job, and the results would be wrong without a word. */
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
                ? Path.of(launchers)
                : SessionDirectory.temporaryFolder();
    }
}
