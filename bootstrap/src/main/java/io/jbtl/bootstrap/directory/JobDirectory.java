package io.jbtl.bootstrap.directory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.internal.RandomIds;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The files through which the ranks of one job and their launcher communicate. Each file appears whole or not at all.
 * Any thread may call any method. It reads and writes with {@code java.io}, which a starting JVM has loaded already.
 *
 * <pre>
 * id          the job's name, drawn by whoever asks first
 * modex-R-K   what rank R gave to exchange number K
 * cause-R     why rank R is about to fail, in its own words
 * culprit-R   where R is a process with several ranks, the one that is making it fail
 * exited-R    how rank R ended, from the launcher
 * aborted     the job's exit status, a space, and which rank aborted it and why; the first rank wins
 * </pre>
 */
public record JobDirectory(Path path) {
    public static final String DIRECTORY_VARIABLE = "JBTL_JOB_DIR";
    public static final String RANK_VARIABLE = "JBTL_RANK";
    public static final String NODES_VARIABLE = "JBTL_NODES";
    /** Set by a launcher that ends the ranks itself after an abort, so that they need not watch for one. */
    public static final String SUPERVISED_VARIABLE = "JBTL_SUPERVISED";

    public static final String SIZE_VARIABLE = "JBTL_SIZE";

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
        String how = readText("exited-" + rank);
        return Optional.ofNullable("".equals(how) ? "exited" : how);
    }

    public void recordCause(int rank, String cause) {
        write("cause-" + rank, cause.getBytes(UTF_8));
    }

    public Optional<String> cause(int rank) {
        return Optional.ofNullable(readText("cause-" + rank));
    }

    public void recordCulprit(int process, int rank) {
        write("culprit-" + process, Integer.toString(rank).getBytes(UTF_8));
    }

    public Optional<String> culprit(int process) {
        return Optional.ofNullable(readText("culprit-" + process));
    }

    void markAborted(int status, String sentence) {
        writeIfAbsent("aborted", status + " " + sentence);
    }

    /** Says which rank aborted the job and why. */
    public Optional<String> aborted() {
        String text = readText("aborted");
        return text == null ? Optional.empty() : Optional.of(text.substring(text.indexOf(' ') + 1));
    }

    /** The status, from 0 to 255, with which an aborted job is to end. */
    public OptionalInt abortStatus() {
        String text = readText("aborted");
        try {
            return text == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(text.split(" ", 2)[0]) & 0xff);
        } catch (NumberFormatException _) {
            return OptionalInt.of(1);
        }
    }

    public String id() {
        String id = readText("id");
        if (id == null) {
            String drawn = randomName();
            id = writeIfAbsent("id", drawn) ? drawn : readText("id");
        }
        if (id == null) {
            throw unusable(new IOException("its file 'id' cannot be read"));
        }
        return id;
    }

    /** The directory keeps the count, so that it runs on across every bootstrap that a process opens. */
    long nextRound(int rank) {
        String prefix = "modex-" + rank + "-";
        String[] names = path.toFile().list();
        if (names == null) {
            throw unusable(new IOException("it cannot be listed"));
        }
        long next = 0;
        try {
            for (String name : names) {
                if (name.startsWith(prefix)) {
                    next = Math.max(next, Long.parseLong(name.substring(prefix.length())) + 1);
                }
            }
            return next;
        } catch (NumberFormatException e) {
            throw unusable(e);
        }
    }

    public boolean hasPublished(int rank) {
        return nextRound(rank) > 0;
    }

    File modexFile(int rank, long round) {
        return file("modex-" + rank + "-" + round);
    }

    void publish(int rank, long round, byte[] bytes) {
        write(modexFile(rank, round).getName(), bytes);
    }

    /** Removes what {@code rank} published before {@code round}. */
    void withdrawBefore(int rank, long round) {
        long old = round - 1;
        while (old >= 0 && modexFile(rank, old).delete()) {
            old--;
        }
    }

    /** At most {@code limit} bytes of a file that exists. */
    byte[] read(File file, int limit) {
        try (InputStream in = new FileInputStream(file)) {
            return in.readNBytes(limit);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private @Nullable String readText(String name) {
        File file = file(name);
        return file.exists() ? new String(read(file, MAX_TEXT), UTF_8).strip() : null;
    }

    private void write(String name, byte[] bytes) {
        try {
            Files.move(draft(bytes).toPath(), path.resolve(name), ATOMIC_MOVE);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** Unlike a rename, a link lets the first writer win. Returns whether that was this one. */
    private boolean writeIfAbsent(String name, String text) {
        File draft = draft(text.getBytes(UTF_8));
        try {
            Files.createLink(path.resolve(name), draft.toPath());
            return true;
        } catch (FileAlreadyExistsException _) {
            return false;
        } catch (IOException e) {
            throw unusable(e);
        } finally {
            var _ = draft.delete();
        }
    }

    private File draft(byte[] bytes) {
        File draft = file("." + randomName());
        try (OutputStream out = new FileOutputStream(draft)) {
            out.write(bytes);
            return draft;
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private static String randomName() {
        return Long.toHexString(RandomIds.next());
    }

    private File file(String name) {
        return new File(path.toString(), name);
    }

    private BtlException unusable(Exception cause) {
        return new BtlException(
                "cannot use the job directory " + path + ": " + cause + ". " + DIRECTORY_VARIABLE
                        + " must name a folder of this job alone, which every rank can read and write.",
                cause);
    }
}
