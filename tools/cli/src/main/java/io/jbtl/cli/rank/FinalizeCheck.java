package io.jbtl.cli.rank;

import io.jbtl.bootstrap.ConnectedBootstrap;
import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.cli.CommandFailure;
import io.jbtl.mpi.diagnosis.RankState;
import io.jbtl.spi.provider.Bootstrap;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deals with a rank that is a whole JVM, and ends before {@code MPI.Finalize}, since the others might wait for it for ever. It runs after the program's own
 * shutdown hooks, one of which may make the call.
 *
 * <p>Many programs end a complete run with {@code System.exit(0)}. Such a rank delivers what it has sent and closes in order, so only a
 * peer that still waits for it fails. Any other end is a failure of the rank.
 */
final class FinalizeCheck implements Runnable {
    private final ShutdownHooks hooks = ShutdownHooks.ofThisJvm();
    private final @Nullable Bootstrap job;
    private final MissingCall missing;
    private final Consumer<CommandFailure> report;
    /** The status with which the rank ends because {@code main} has thrown, or 0. */
    private volatile int thrownStatus;

    /**
     * Installs the check.
     *
     * @param job null if no launcher started this rank
     * @param report makes a failure of this rank known
     */
    FinalizeCheck(@Nullable Bootstrap job, MissingCall missing, Consumer<CommandFailure> report) {
        this.job = job;
        this.missing = missing;
        this.report = report;
        if (isConnected()) {
            ConnectedBootstrap.beforeLeaving(this);
        } else {
            Runtime.getRuntime().addShutdownHook(new Thread(this, "jbtl-finalize-check"));
        }
    }

    private boolean isConnected() {
        return job != null
                && System.getenv()
                        .getOrDefault(JobDirectory.DIRECTORY_VARIABLE, "")
                        .isEmpty();
    }

    /** Called when {@code main} has thrown. The exception is then the cause to report, and not the exit that follows. */
    void mainThrew(int status) {
        thrownStatus = status;
    }

    /** Called while the JVM shuts down. A signal is not the program's fault, and leaves neither frame on a stack. */
    @Override
    public void run() {
        // A hook may be in MPI.Finalize already, so even a rank that omits nothing waits for the hooks.
        int status = thrownStatus != 0 ? thrownStatus : RankLogging.exitStatus();
        if (!hooks.awaitOthers(status != 0)) {
            if (job != null && isConnected()) {
                job.abort(status, "the program exited with the status " + status + ".");
            }
            Runtime.getRuntime().halt(status);
        }
        if (missing.name() == null || thrownStatus != 0) {
            return;
        }
        Collection<StackTraceElement[]> stacks = Thread.getAllStackTraces().values();
        Optional<StackTraceElement> caller = callerOfExit(stacks);
        if (caller.isPresent()) {
            exited(missing.cause(caller.get()));
        } else if (stacks.stream().flatMap(Stream::of).anyMatch(frame -> is(frame, "java.lang.Shutdown", "shutdown"))) {
            fail(missing.cause(null));
        }
    }

    private void exited(String cause) {
        int status = RankLogging.exitStatus();
        if (missing.isExcused(status)) {
            try {
                // Under such a launcher the ranks have no folder in common. In a complete run, rank 0 comes here too.
                if (!isConnected() || rank() == 0) {
                    RankLogging.warnOnce("exit", "rank " + rank() + ": " + cause);
                }
                RankState.closeAtExit(rank());
            } catch (RuntimeException e) {
                fail(cause + " Its messages may be lost: " + e.getMessage());
            }
        } else if (job != null && isConnected()) {
            job.abort(status == 0 ? CommandFailure.FAILED : status, cause);
        } else if (job != null) {
            // Unlike an abort, this leaves the end of the other ranks to the launcher.
            new JobDirectory(Path.of(System.getenv(JobDirectory.DIRECTORY_VARIABLE))).recordCause(rank(), cause);
        }
    }

    private void fail(String cause) {
        try {
            report.accept(new CommandFailure(CommandFailure.FAILED, cause, true));
        } finally {
            Runtime.getRuntime().halt(CommandFailure.FAILED);
        }
    }

    private int rank() {
        return missing.rank();
    }

    private static Optional<StackTraceElement> callerOfExit(Collection<StackTraceElement[]> stacks) {
        return stacks.stream()
                .flatMap(stack -> Stream.of(stack)
                        .dropWhile(frame -> !isExit(frame))
                        .dropWhile(FinalizeCheck::isExit)
                        .limit(1))
                .findFirst();
    }

    private static boolean isExit(StackTraceElement frame) {
        return is(frame, "java.lang.Runtime", "exit") || is(frame, "java.lang.System", "exit");
    }

    private static boolean is(StackTraceElement frame, String type, String method) {
        return frame.getMethodName().equals(method) && frame.getClassName().equals(type);
    }
}
