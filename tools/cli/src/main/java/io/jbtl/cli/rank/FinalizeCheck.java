package io.jbtl.cli.rank;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.bootstrap.pmix.PmixBootstrapFactory;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Bootstrap;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fails a rank that ends before {@code MPI.Finalize}, since the others might wait for it for ever. */
final class FinalizeCheck implements Runnable {
    /** Every package {@code mpi} of jbtl's sets it to {@code initialized} and then to {@code finalized}. */
    private static final String STATE_PROPERTY = "jbtl.mpi.state";

    private static volatile boolean disabled;
    private static volatile boolean initRequired;

    private final Bootstrap job;

    private FinalizeCheck(Bootstrap job) {
        this.job = job;
    }

    /**
     * Has the JVM's end report a call of {@code System.exit} that comes too early.
     *
     * @param job null if no launcher started this rank
     * @param needsInit whether it is a fault too never to call {@code MPI.Init}
     */
    static void install(@Nullable Bootstrap job, boolean needsInit) {
        initRequired = needsInit;
        if (job == null) {
            return;
        }
        var check = new FinalizeCheck(job);
        if (System.getenv(JobDirectory.DIRECTORY_VARIABLE) == null) {
            PmixBootstrapFactory.beforeLeaving(check);
        } else {
            Runtime.getRuntime().addShutdownHook(new Thread(check, "jbtl-finalize-check"));
        }
    }

    /** Called when {@code main} has thrown. The exception is then the cause to report, and not the exit that follows. */
    static void disable() {
        disabled = true;
    }

    /** Returns the call that the rank has yet to make. */
    private static Optional<String> omission() {
        String state = System.getProperty(STATE_PROPERTY);
        if (state == null) {
            return initRequired ? Optional.of("MPI.Init") : Optional.empty();
        }
        return state.equals("finalized") ? Optional.empty() : Optional.of("MPI.Finalize");
    }

    /** Called when {@code main} has returned. The threads that it left may yet make the missing call. */
    static void checkReturn() throws InterruptedException {
        while (omission().isPresent()) {
            Optional<Thread> other = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> !thread.isDaemon() && !thread.equals(Thread.currentThread()))
                    .findAny();
            Optional<String> missing = omission();
            if (other.isPresent()) {
                other.get().join();
            } else if (missing.isPresent()) {
                throw new BtlException("the program ended, but never called " + missing.get() + ".");
            }
        }
    }

    /** Called while the JVM shuts down. A signal is not the program's fault, and leaves no call of exit on a stack. */
    @Override
    public void run() {
        Optional<String> missing = omission();
        if (!disabled && missing.isPresent()) {
            callerOfExit()
                    .ifPresent(caller ->
                            report("the program exited at " + caller + ", but never called " + missing.get() + "."));
        }
    }

    private void report(String cause) {
        String directory = System.getenv(JobDirectory.DIRECTORY_VARIABLE);
        if (directory == null) {
            job.abort(1, cause);
        } else {
            // Unlike an abort, this keeps the status that the program chose.
            new JobDirectory(Path.of(directory)).recordCause(job.rank(), cause);
        }
    }

    private static Optional<StackTraceElement> callerOfExit() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(stack -> Stream.of(stack)
                        .dropWhile(frame -> !isExit(frame))
                        .dropWhile(FinalizeCheck::isExit)
                        .limit(1))
                .findFirst();
    }

    private static boolean isExit(StackTraceElement frame) {
        return frame.getMethodName().equals("exit")
                && (frame.getClassName().equals(Runtime.class.getName())
                        || frame.getClassName().equals(System.class.getName()));
    }
}
