package io.jbtl.mpj;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Bootstrap;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import mpjdev.javampjdev.MPJDev;

/** Fails a rank that ends before {@code MPI.Finalize}, since the others might wait for it for ever. */
final class EarlyExit {
    private EarlyExit() {}

    /** Returns what the rank still owes the job. */
    private static Optional<String> omission() {
        if (MPJDev.dev instanceof JbtlDevice device && device.isOpen()) {
            return Optional.of("MPI.Finalize");
        }
        return MPJDev.WORLD == null ? Optional.of("MPI.Init") : Optional.empty();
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
    static void reportCallOfExit(Bootstrap job) {
        omission()
                .flatMap(missing -> callerOfExit()
                        .map(caller -> "the program exited at " + caller + ", but never called " + missing + "."))
                .ifPresent(cause -> report(job, cause));
    }

    private static void report(Bootstrap job, String cause) {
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
                        .dropWhile(EarlyExit::isExit)
                        .limit(1))
                .findFirst();
    }

    private static boolean isExit(StackTraceElement frame) {
        return frame.getMethodName().equals("exit")
                && (frame.getClassName().equals(Runtime.class.getName())
                        || frame.getClassName().equals(System.class.getName()));
    }
}
