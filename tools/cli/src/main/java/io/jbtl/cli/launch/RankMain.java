package io.jbtl.cli.launch;

import io.jbtl.bootstrap.directory.DirectoryBootstrapFactory;
import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.bootstrap.pmix.PmixBootstrapFactory;
import io.jbtl.cli.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The main class of every rank. It runs the program that its first argument names, and sees to it that the rank
 * neither fails unexplained nor outlives {@code jbtl run}.
 */
final class RankMain {
    static final String MPJ_MAIN = "io.jbtl.mpj.MpjMain";
    /** Under {@code jbtl run}, the property that names the job's {@link Workspace}. */
    static final String WORKSPACE = "jbtl.workspace";
    /** Under {@code jbtl rank}, the property that names a folder of this rank alone. */
    static final String OWN_FOLDER = "jbtl.rank.folder";

    private RankMain() {}

    public static void main(String[] args) {
        Consumer<Failure> report = failure -> System.err.println("jbtl: " + failure.message());
        try {
            String workspace = System.getProperty(WORKSPACE);
            report = workspace != null
                    ? underJbtlRun(Path.of(workspace))
                    : underAnotherLauncher().orElse(report);
            if (args[0].equals(MPJ_MAIN)) {
                var _ = EntryPoint.find(args[1]);
            }
            EntryPoint.find(args[0]).run(Arrays.copyOfRange(args, 1, args.length));
        } catch (Throwable thrown) {
            Failure failure = Failure.of(thrown);
            try {
                if (failure.status() != Failure.USAGE) {
                    thrown.printStackTrace();
                }
                report.accept(failure);
            } finally {
                // Threads that the program left running must not keep the job waiting.
                System.exit(failure.status());
            }
        }
    }

    /** Returns how to report a failure. */
    private static Consumer<Failure> underJbtlRun(Path workspace) {
        Thread.ofPlatform().daemon().name("jbtl-launcher-watch").start(() -> dieWithLauncher(workspace));
        int rank = Integer.parseInt(System.getenv().getOrDefault(JobDirectory.RANK_VARIABLE, "0"));
        return failure -> new JobDirectory(workspace).recordCause(rank, failure.message());
    }

    /**
     * Joins the job before the program does, so that the launcher notices a rank that never gets that far. Returns how
     * to report a failure, if there is a launcher: by default srun lets the other ranks wait on.
     */
    private static Optional<Consumer<Failure>> underAnotherLauncher() throws IOException {
        Path folder = Path.of(System.getProperty(OWN_FOLDER));
        // That happens after the program's own shutdown hooks, which may still need its classes.
        try (Stream<Path> files = Files.walk(folder)) {
            files.forEach(file -> file.toFile().deleteOnExit());
        }
        return new DirectoryBootstrapFactory()
                .open()
                .or(new PmixBootstrapFactory()::open)
                .map(job -> failure -> {
                    Workspace.delete(folder);
                    job.abort(failure.status(), failure.message());
                });
    }

    private static void dieWithLauncher(Path workspace) {
        try {
            Workspace.awaitLauncherDeath(workspace);
        } catch (IOException e) {
            System.err.println("jbtl: this rank would outlive a killed launcher, because it cannot watch it: " + e);
            return;
        }
        try {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            Workspace.delete(workspace);
            SharedMemory.unlinkMapped();
        } finally {
            Runtime.getRuntime().halt(Failure.FAILED);
        }
    }
}
