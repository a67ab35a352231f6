package io.jbtl.bootstrap.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.spi.BtlException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The files through which the ranks of one job, and whoever started them, tell each other things. Each file appears
 * whole or not at all. Any thread may call any method.
 *
 * <pre>
 * id          the job's name, drawn by whoever asks first
 * modex-R-K   what rank R gave to exchange number K
 * cause-R     why rank R is about to fail, in its own words
 * exited-R    how rank R ended, from whoever started it
 * aborted     which rank asked for the whole job to end, and why
 * </pre>
 */
public record JobDirectory(Path path) {
    public static final String DIRECTORY_VARIABLE = "JBTL_JOB_DIR";
    public static final String RANK_VARIABLE = "JBTL_RANK";
    public static final String NODES_VARIABLE = "JBTL_NODES";
    static final String SIZE_VARIABLE = "JBTL_SIZE";

    private static final int MAX_TEXT = 4096;

    /** The variables that make a process one rank of this job. */
    public Map<String, String> environment(int rank, int size) {
        return Map.of(
                DIRECTORY_VARIABLE, path.toAbsolutePath().toString(),
                RANK_VARIABLE, Integer.toString(rank),
                SIZE_VARIABLE, Integer.toString(size));
    }

    /** Fails every exchange that still waits for {@code rank}. {@code how} completes "rank 3 ...". */
    public void markExited(int rank, String how) {
        write("exited-" + rank, how.getBytes(UTF_8));
    }

    Optional<String> exited(int rank) {
        return readText("exited-" + rank).map(how -> how.isEmpty() ? "exited" : how);
    }

    public void recordCause(int rank, String cause) {
        write("cause-" + rank, cause.getBytes(UTF_8));
    }

    public Optional<String> cause(int rank) {
        return readText("cause-" + rank);
    }

    void markAborted(String sentence) {
        write("aborted", sentence.getBytes(UTF_8));
    }

    public Optional<String> aborted() {
        return readText("aborted");
    }

    String id() {
        return readText("id").orElseGet(this::drawId);
    }

    private String drawId() {
        Path draft = draft();
        try {
            Files.writeString(draft, draft.getFileName().toString().substring(1));
            try {
                Files.createLink(path.resolve("id"), draft);
            } catch (FileAlreadyExistsException _) {
                // Unlike a rename, a link lets the first writer win.
            } finally {
                Files.delete(draft);
            }
            return Files.readString(path.resolve("id"));
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** The directory keeps the count, so that it runs on across every bootstrap that a process opens. */
    long nextRound(int rank) {
        String prefix = "modex-" + rank + "-";
        long next = 0;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(path)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                if (name.startsWith(prefix)) {
                    next = Math.max(next, Long.parseLong(name.substring(prefix.length())) + 1);
                }
            }
            return next;
        } catch (IOException | NumberFormatException e) {
            throw unusable(e);
        }
    }

    public boolean hasPublished(int rank) {
        return nextRound(rank) > 0;
    }

    void publish(int rank, long round, byte[] bytes) {
        write(modex(rank, round), bytes);
    }

    /** At most {@code limit} bytes of what {@code rank} published. */
    Optional<byte[]> published(int rank, long round, int limit) {
        return read(modex(rank, round), limit);
    }

    /** Removes what {@code rank} published before {@code round}. */
    void withdrawBefore(int rank, long round) {
        try {
            long old = round - 1;
            while (Files.deleteIfExists(path.resolve(modex(rank, old)))) {
                old--;
            }
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private static String modex(int rank, long round) {
        return "modex-" + rank + "-" + round;
    }

    private Path draft() {
        return path.resolve("." + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    }

    private void write(String name, byte[] bytes) {
        try {
            Files.move(Files.write(draft(), bytes), path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private Optional<String> readText(String name) {
        return read(name, MAX_TEXT).map(bytes -> new String(bytes, UTF_8).strip());
    }

    private Optional<byte[]> read(String name, int limit) {
        Path file = path.resolve(name);
        // Waiting ranks mostly ask for files that are not there yet, and an exception apiece is dear.
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(file)) {
            return Optional.of(in.readNBytes(limit));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private BtlException unusable(Exception cause) {
        return new BtlException(
                "cannot use the job directory " + path + ": " + cause + ". " + DIRECTORY_VARIABLE
                        + " must name a folder of this job alone, which every rank can read and write.",
                cause);
    }
}
