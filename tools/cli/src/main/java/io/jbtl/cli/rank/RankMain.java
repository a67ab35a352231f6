package io.jbtl.cli.rank;

import io.jbtl.bootstrap.directory.DirectoryBootstrapFactory;
import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.bootstrap.launch.RankInitializer;
import io.jbtl.bootstrap.pmix.PmixBootstrapFactory;
import io.jbtl.cli.CommandFailure;
import io.jbtl.cli.launch.OrphanedSegments;
import io.jbtl.cli.launch.SessionDirectory;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The main class of every rank. It runs the program that its first argument names, and sees to it that the rank
 * neither fails unexplained nor outlives {@code jbtl run}.
 */
public final class RankMain {
    /** The property that is set for a program of MPJ Express. */
    public static final String MPJ = "jbtl.mpj";
    /** Under {@code jbtl run}, the property that names the job's {@link SessionDirectory}. */
    public static final String SESSION_DIRECTORY = "jbtl.session.directory";
    /** Under {@code jbtl rank}, the property that names a folder of this rank alone. */
    public static final String OWN_FOLDER = "jbtl.rank.folder";

    private RankMain() {}

    public static void main(String[] args) {
        Consumer<CommandFailure> report = failure -> System.err.println("jbtl: " + failure.message());
        try {
            String session = System.getProperty(SESSION_DIRECTORY);
            report = session != null
                    ? underJbtlRun(Path.of(session))
                    : underAnotherLauncher().orElse(report);
            EntryPoint program = EntryPoint.find(args[0]);
            if (Boolean.getBoolean(MPJ)) {
                runMpj(program, args);
            } else {
                program.run(Arrays.copyOfRange(args, 1, args.length));
            }
        } catch (Throwable thrown) {
            FinalizeCheck.disable();
            CommandFailure failure = CommandFailure.of(thrown);
            try {
                if (failure.status() != CommandFailure.USAGE) {
                    thrown.printStackTrace();
                }
                report.accept(failure);
            } finally {
                // Threads that the program left running must not keep the job waiting.
                System.exit(failure.status());
            }
        }
    }

    /** Puts the rank, the number of ranks and the device's name before the arguments, as {@code MPI.Init} expects. */
    private static void runMpj(EntryPoint program, String[] args) throws Throwable {
        ServiceLoader.load(RankInitializer.class).forEach(RankInitializer::beforeMain);
        Optional<Bootstrap> job = BootstrapFactory.openFirst();
        job.ifPresent(FinalizeCheck::install);
        Stream<String> leading = Stream.of(
                        job.map(Bootstrap::rank).orElse(0),
                        job.map(Bootstrap::size).orElse(1),
                        "mxdev")
                .map(String::valueOf);
        program.run(Stream.concat(leading, Stream.of(args).skip(1)).toArray(String[]::new));
        FinalizeCheck.checkReturn();
    }

    /** Returns how to report a failure. */
    private static Consumer<CommandFailure> underJbtlRun(Path session) {
        Thread.ofPlatform().daemon().name("jbtl-launcher-watch").start(() -> dieWithLauncher(session));
        int rank = Integer.parseInt(System.getenv().getOrDefault(JobDirectory.RANK_VARIABLE, "0"));
        return failure -> new JobDirectory(session).recordCause(rank, failure.message());
    }

    /**
     * Joins the job before the program does, so that the launcher notices a rank that never gets that far. Returns how
     * to report a failure, if there is a launcher: by default srun lets the other ranks wait on.
     */
    private static Optional<Consumer<CommandFailure>> underAnotherLauncher() throws IOException {
        Path folder = Path.of(System.getProperty(OWN_FOLDER));
        // That happens after the program's own shutdown hooks, which may still need its classes.
        try (Stream<Path> files = Files.walk(folder)) {
            files.forEach(file -> file.toFile().deleteOnExit());
        }
        return new DirectoryBootstrapFactory()
                .open()
                .or(new PmixBootstrapFactory()::open)
                .map(job -> failure -> {
                    SessionDirectory.delete(folder);
                    job.abort(failure.status(), failure.message());
                });
    }

    private static void dieWithLauncher(Path session) {
        try {
            SessionDirectory.awaitLauncherDeath(session);
        } catch (IOException e) {
            System.err.println("jbtl: this rank would outlive a killed launcher, because it cannot watch it: " + e);
            return;
        }
        try {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            SessionDirectory.delete(session);
            OrphanedSegments.unlinkMapped();
        } finally {
            Runtime.getRuntime().halt(CommandFailure.FAILED);
        }
    }
}
