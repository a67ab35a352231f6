package io.jbtl.integration.failure;

import io.jbtl.integration.harness.RankSupport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Notes that ranks leave each other in files, so that nothing under test carries them. */
final class FileNotes {
    private FileNotes() {}

    static void post(String name, byte[] bytes) {
        try {
            Path draft = Files.write(RankSupport.folder().resolve(name + ".draft"), bytes);
            Files.move(draft, RankSupport.folder().resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void post(String name, long number) {
        post(name, ByteBuffer.allocate(Long.BYTES).putLong(number).array());
    }

    static boolean has(String name) {
        return Files.exists(RankSupport.folder().resolve(name));
    }

    static byte[] bytes(String name) {
        try {
            return Files.readAllBytes(RankSupport.folder().resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static long number(String name) {
        return ByteBuffer.wrap(bytes(name)).getLong();
    }

    static void postProcess() {
        post("pid " + RankSupport.rank(), ProcessHandle.current().pid());
    }

    static long pid(int rank) {
        return number("pid " + rank);
    }

    static void kill(int rank) {
        ProcessHandle.of(pid(rank)).orElseThrow().destroyForcibly();
    }

    static void signal(int rank, String signal) throws IOException, InterruptedException {
        var kill = new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, String.valueOf(pid(rank)));
        if (kill.inheritIO().start().waitFor() != 0) {
            throw new AssertionError("cannot send " + signal + " to rank " + rank);
        }
    }
}
