package io.jbtl.cli.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        Program program = options.program();
        Path folder = Files.createTempDirectory(temporaryFolder(), "jbtl-rank-");
        try {
            throw Libc.exec(RankJvm.prepare(program, folder, RankMain.OWN_FOLDER));
        } finally {
            Workspace.delete(folder);
        }
    }

    /** A PMIx launcher removes its own folder however the job ends. */
    private static Path temporaryFolder() {
        String launchers = System.getenv("PMIX_SERVER_TMPDIR");
        return launchers != null && Files.isWritable(Path.of(launchers))
                ? Path.of(launchers)
                : Workspace.temporaryFolder();
    }
}
