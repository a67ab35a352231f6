package io.jbtl.cli.launch;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * A job's private folder. The launcher holds a lock in it for as long as it lives, and the kernel lets go of that
 * however the launcher dies. That tells ranks to end, and later launchers that the folder is abandoned.
 */
public final class SessionDirectory implements AutoCloseable {
    private static final String PREFIX = "jbtl-job-";
    private static final String LOCK = "launcher.lock";
    private static final int DELETE_ATTEMPTS = 5;

    private final Path path;
    private final FileChannel lock;

    private SessionDirectory(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    static Path temporaryFolder() {
        String folder = System.getenv().getOrDefault("TMPDIR", "");
        return Path.of(folder.isEmpty() ? System.getProperty("java.io.tmpdir") : folder)
                .toAbsolutePath();
    }

    static SessionDirectory create() throws IOException {
        String ours = PREFIX + ProcessHandle.current().pid() + "-";
        Path path;
        try {
            path = Files.createTempDirectory(temporaryFolder(), ours);
        } catch (IOException e) {
            throw new IOException("cannot make a job directory (" + e + "). Set TMPDIR to a writable folder.", e);
        }
        // The lock gets its name only once it is held, or another launcher could take the folder for abandoned.
        Path unnamed = path.resolve("new.lock");
        FileChannel lock = FileChannel.open(unnamed, CREATE_NEW, WRITE);
        var _ = lock.lock();
        Files.move(unnamed, path.resolve(LOCK));
        sweepBeside(path, ours);
        return new SessionDirectory(path, lock);
    }

    /** Removes the folders of jobs whose every process was killed at once. */
    private static void sweepBeside(Path path, String ours) {
        try (DirectoryStream<Path> others = Files.newDirectoryStream(path.resolveSibling(""), PREFIX + "*")) {
            for (Path other : others) {
                // Closing any channel to a file drops this process's lock on it, so our own jobs stay unopened.
                if (!other.getFileName().toString().startsWith(ours) && isAbandoned(other, path)) {
                    delete(other);
                }
            }
        } catch (IOException _) {
            // A temporary folder need not be listable.
        }
    }

    private static boolean isAbandoned(Path folder, Path ownedByUs) {
        try {
            if (!Files.isDirectory(folder, NOFOLLOW_LINKS)
                    || !Files.getOwner(folder).equals(Files.getOwner(ownedByUs))) {
                return false;
            }
            try (FileChannel channel = FileChannel.open(folder.resolve(LOCK), WRITE)) {
                return channel.tryLock() != null;
            }
        } catch (IOException _) {
            return false;
        }
    }

    /** Returns when the launcher that made the folder at {@code path} is gone. */
    public static void awaitLauncherDeath(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path.resolve(LOCK), READ)) {
            var _ = channel.lock(0, Long.MAX_VALUE, true);
        } catch (NoSuchFileException _) {
            // Another rank noticed first.
        }
    }

    /** Tries several times, because dying ranks may be writing to the folder, or deleting it too. */
    public static void delete(Path folder) {
        for (int attempt = 1; Files.exists(folder); attempt++) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            } catch (IOException | UncheckedIOException e) {
                if (attempt == DELETE_ATTEMPTS) {
                    System.err.println("jbtl: cannot remove " + folder + ": " + e);
                    return;
                }
            }
        }
    }

    Path path() {
        return path;
    }

    @Override
    public synchronized void close() throws IOException {
        delete(path);
        lock.close();
    }
}
