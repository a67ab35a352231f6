package io.jbtl.junit;

import io.jbtl.mpi.diagnosis.RankState;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The main class of a rank that has a JVM to itself. Its arguments are the test's class, its method, and the timeout in seconds. */
final class RankJvm {
    /** In the standard error, a serialised {@link Report} follows it, in Base64 and up to the line's end. */
    static final String MARK = "jbtl-test-report:";

    /** The other ranks did not start at the same instant, and would fail for this one's end before they have said where they are. */
    static final Duration WAIT_FOR_OTHERS = Duration.ofSeconds(5);

    /** What a rank has thrown or, at the timeout, what it is doing. */
    record Report(Instant time, @Nullable Throwable thrown, List<String> state) implements Serializable {}

    private RankJvm() {}

    public static void main(String[] args) throws IOException {
        Thread main = Thread.currentThread();
        Thread.ofPlatform().daemon().name("jbtl-timeout").start(() -> {
            try {
                Thread.sleep(Duration.ofSeconds(Long.parseLong(args[2])));
                print(new Report(
                        Instant.now(), null, RankState.describe(Integer.parseInt(System.getenv("JBTL_RANK")), main)));
                Thread.sleep(WAIT_FOR_OTHERS);
            } catch (IOException | InterruptedException e) {
                System.err.println("jbtl: this rank cannot say what it is doing: " + e);
            }
            Runtime.getRuntime().halt(1);
        });
        try {
            new TestRank(args[0], args[1]).run();
        } catch (Throwable thrown) {
            try {
                print(new Report(Instant.now(), thrown, List.of()));
            } catch (IOException unserialisable) {
                var standIn = new AssertionError(thrown.toString());
                standIn.setStackTrace(thrown.getStackTrace());
                print(new Report(Instant.now(), standIn, List.of()));
            }
            System.exit(1);
        }
        System.exit(0);
    }

    private static void print(Report report) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(report);
        }
        System.err.println(MARK + Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }
}
