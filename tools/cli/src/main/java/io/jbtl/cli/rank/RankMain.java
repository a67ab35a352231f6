package io.jbtl.cli.rank;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.cli.CommandFailure;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.diagnosis.LocalRanks;
import io.jbtl.cli.diagnosis.RankTimeout;
import io.jbtl.cli.launch.OrphanedSegments;
import io.jbtl.cli.launch.SessionDirectory;
import io.jbtl.cli.launch.StateRequests;
import io.jbtl.cli.threads.SharedJvm;
import io.jbtl.params.ParamException;
import io.jbtl.params.Params;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The main class of every process of a job. It runs the program that its first argument names, and sees to it that the rank
 * neither fails unexplained nor outlives {@code jbtl run}.
 */
public final class RankMain {
    /** The property that names the program's {@link MpiApi}. */
    public static final String API = "jbtl.api";
    /** The property that tells {@code MPI.Init} how many arguments come before the program's own. */
    public static final String LAUNCHER_ARGS = "jbtl.mpi.launcherArgs";
    /** Under {@code jbtl run}, the property that names the job's {@link SessionDirectory}. */
    public static final String SESSION_DIRECTORY = "jbtl.session.directory";
    /** Under {@code jbtl rank}, the property that names a folder of this rank alone. */
    public static final String OWN_FOLDER = "jbtl.rank.folder";

    private RankMain() {}

    public static void main(String[] args) {
        Consumer<CommandFailure> report = failure -> System.err.println("jbtl: " + failure.message());
        var program = new RankProgram(
                MpiApi.valueOf(System.getProperty(API)), args[0], List.of(args).subList(1, args.length));
        RankLogging.installLater();
        var fullHeap = new FullHeap(
                "A rank has filled its heap of " + (Runtime.getRuntime().maxMemory() >> 20) + " MiB. Raise -Xmx.");
        FinalizeCheck check = null;
        try {
            HeapShare.start();
            deleteOwnFolderAtExit();
            if (System.getProperty(SharedJvm.RANKS_PER_JVM) != null) {
                var shared = new SharedJvm(program);
                report = supervise(Optional.of(shared.anyBootstrap()), shared).orElse(report);
                shared.run();
                return;
            }
            // Under another launcher this joins the job before the program does, so that it notices a rank that never
            // gets that far.
            boolean joins = program.api() != MpiApi.NONE || System.getProperty(SESSION_DIRECTORY) == null;
            Optional<Bootstrap> job = joins ? BootstrapFactory.openFirst() : Optional.empty();
            int rank = job.isPresent() ? job.get().rank() : joins ? 0 : processNumber();
            report = supervise(job, new LocalRanks.Single(rank)).orElse(report);
            EntryPoint entry = EntryPoint.find(program.mainClass(), ClassLoader.getSystemClassLoader());
            MissingCall missing = program.missingCallOf(rank);
            check = program.api() == MpiApi.NONE ? null : new FinalizeCheck(job.orElse(null), missing, report);
            program.run(entry, rank, job.isPresent() ? job.get().size() : 1);
            missing.mainReturned();
        } catch (Throwable thrown) {
            int status = CommandFailure.FAILED;
            try {
                CommandFailure failure = program.explain(thrown);
                status = failure.status();
                if (check != null) {
                    check.mainThrew(status);
                }
                if (status != CommandFailure.USAGE) {
                    thrown.printStackTrace();
                }
                report.accept(failure);
            } catch (OutOfMemoryError e) {
                fullHeap.halt();
            } finally {
                // Threads that the program left running must not keep the job waiting.
                fullHeap.exitOrHalt(status);
            }
        }
    }

    /** That happens after the program's own shutdown hooks, which may still need its classes. */
    private static void deleteOwnFolderAtExit() throws IOException {
        String folder = System.getProperty(OWN_FOLDER);
        if (folder != null) {
            try (Stream<Path> files = Files.walk(Path.of(folder))) {
                files.forEach(file -> file.toFile().deleteOnExit());
            }
        }
    }

    private static int processNumber() {
        return Integer.parseInt(System.getenv().getOrDefault(JobDirectory.RANK_VARIABLE, "0"));
    }

    /** Starts the threads that watch the launcher or the clock. Returns how to report a failure, if there is a launcher to tell. */
    private static Optional<Consumer<CommandFailure>> supervise(Optional<Bootstrap> job, LocalRanks ranks) {
        String session = System.getProperty(SESSION_DIRECTORY);
        return session != null ? Optional.of(underJbtlRun(Path.of(session), ranks)) : underAnotherLauncher(job, ranks);
    }

    private static Consumer<CommandFailure> underJbtlRun(Path session, LocalRanks ranks) {
        Thread.ofPlatform().daemon().name("jbtl-launcher-watch").start(() -> dieWithLauncher(session, ranks));
        return failure -> new JobDirectory(session).recordCause(processNumber(), failure.message());
    }

    /** A failure aborts the job, since by default srun lets the other ranks wait on. */
    private static Optional<Consumer<CommandFailure>> underAnotherLauncher(
            Optional<Bootstrap> joined, LocalRanks ranks) {
        Path folder = Path.of(System.getProperty(OWN_FOLDER));
        Long timeout = Long.getLong(RankTimeout.PROPERTY);
        if (timeout != null) {
            Thread.ofPlatform()
                    .daemon()
                    .name("jbtl-timeout")
                    .start(new RankTimeout(Duration.ofMillis(timeout), joined, ranks));
        }
        return joined.map(job -> failure -> {
            SessionDirectory.delete(folder);
            job.abort(failure.status(), failure.message());
        });
    }

    private static void dieWithLauncher(Path session, LocalRanks ranks) {
        try {
            StateRequests.serve(session, ranks);
        } catch (IOException e) {
            System.err.println("jbtl: this rank would outlive a killed launcher, because it cannot watch it: " + e);
            return;
        }
        try {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            removeSharedFolders(session);
            SessionDirectory.delete(session);
            OrphanedSegments.unlinkMapped();
        } finally {
            Runtime.getRuntime().halt(CommandFailure.FAILED);
        }
    }

    private static void removeSharedFolders(Path session) {
        try {
            OrphanedSegments.removeFoldersOf(new JobDirectory(session), Params.load());
        } catch (ParamException _) {
            // Another rank has cleaned up, and has removed the saved parameters too.
        }
    }
}
