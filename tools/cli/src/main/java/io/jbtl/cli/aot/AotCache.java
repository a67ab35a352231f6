package io.jbtl.cli.aot;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.jbtl.cli.api.Installation;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.launch.SessionDirectory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/**
 * One cache file, which is made when it is first needed. A fault in any of this costs time only.
 *
 * <p>A current cache has the modification time of the newest of its jars and their folder. JDK 25 does not notice a
 * changed jar by itself, and {@code cli.sh} can make this comparison without starting a process. The JVM checks the
 * file's checksums, and its own version.
 */
public final class AotCache {
    /** The scripts name the folder of caches in this property. Without it there are none. */
    private static final String FOLDER_PROPERTY = "jbtl.aot";

    private static final Duration RETRY_AFTER = Duration.ofHours(1);

    private final Path file;
    private final AotTraining training;

    private AotCache(String folder, String name, AotTraining training) {
        this.file = Path.of(folder, name + ".aot");
        this.training = training;
    }

    /** Makes the command's own cache, for the scripts. The argument is {@code launcher} or {@code compiler}. */
    public static void main(String[] args) throws IOException, InterruptedException {
        var training = AotTraining.ofLauncher(Installation.ofThisJvm().common(), args[0]);
        var _ = new AotCache(System.getProperty(FOLDER_PROPERTY), args[0], training).ensure();
    }

    /**
     * The options with which a rank starts from a cache, or none. The program's class path may follow jbtl's.
     *
     * @param wide whether the heap is too large for compressed references
     */
    public static List<String> flagsForRanks(Installation installation, MpiApi api, JobShape shape, boolean wide)
            throws IOException, InterruptedException {
        String folder = System.getProperty(FOLDER_PROPERTY);
        if (folder == null) {
            return List.of();
        }
        MpiApi trained = api.isSkin() && installation.has(api) ? api : MpiApi.NONE;
        var training = AotTraining.ofRanks(installation.ownJars(trained), trained, shape, wide);
        var cache = new AotCache(
                folder, shape.name().toLowerCase(Locale.ROOT) + "-" + trained.word() + (wide ? "-wide" : ""), training);
        if (!cache.ensure()) {
            return List.of();
        }
        return List.of(
                "-XX:AOTCache=" + cache.file,
                "-XX:+VerifySharedSpaces",
                // At its own address the cache needs no patching, and the ranks share its pages.
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:ArchiveRelocationMode=0",
                // The cache also holds a profile of the start, whose methods would be compiled just when they are done
                // with.
                "-XX:-AOTReplayTraining");
    }

    private boolean ensure() throws InterruptedException {
        try {
            FileTime stamp = stamp();
            if (!isCurrent(stamp)) {
                Files.createDirectories(file.resolveSibling(""));
                try (FileChannel lock = FileChannel.open(sibling(".lock"), CREATE, WRITE)) {
                    var _ = lock.lock();
                    if (!isCurrent(stamp) && !failedLately()) {
                        make(stamp);
                    }
                }
            }
            return isCurrent(stamp);
        } catch (IOException _) {
            return false;
        }
    }

    private FileTime stamp() throws IOException {
        FileTime newest = Files.getLastModifiedTime(Path.of(System.getProperty(Installation.LIB_PROPERTY)));
        for (String jar : training.classPath()) {
            FileTime time = Files.getLastModifiedTime(Path.of(jar));
            newest = time.compareTo(newest) > 0 ? time : newest;
        }
        return newest;
    }

    private boolean isCurrent(FileTime stamp) throws IOException {
        return Files.isReadable(file) && Files.getLastModifiedTime(file).equals(stamp);
    }

    private boolean failedLately() throws IOException {
        Path log = sibling(".failed");
        return Files.exists(log)
                && Files.getLastModifiedTime(log).toInstant().plus(RETRY_AFTER).isAfter(Instant.now());
    }

    /** The file appears whole, by a rename, so jobs that run from its predecessor are not disturbed. */
    private void make(FileTime stamp) throws IOException, InterruptedException {
        Path work = sibling(".new");
        SessionDirectory.delete(work);
        Files.createDirectory(work);
        try {
            Path made = work.resolve("cache");
            Path log = work.resolve("log");
            AotTraining.Outcome outcome = training.run(work, made, log);
            if (outcome == AotTraining.Outcome.MADE) {
                try (FileChannel channel = FileChannel.open(made, WRITE)) {
                    channel.force(true);
                }
                Files.setLastModifiedTime(made, stamp);
                Files.move(made, file, StandardCopyOption.ATOMIC_MOVE);
            }
            // A file system with coarser times than the jars' never holds a current cache.
            if (outcome != AotTraining.Outcome.INTERRUPTED && !isCurrent(stamp)) {
                Files.move(log, sibling(".failed"), StandardCopyOption.ATOMIC_MOVE);
                System.err.println("jbtl: warning: jobs start more slowly, since a cache could not be written. See "
                        + sibling(".failed") + ", and delete it to try again.");
            }
        } finally {
            SessionDirectory.delete(work);
        }
    }

    private Path sibling(String suffix) {
        return file.resolveSibling(file.getFileName() + suffix);
    }
}
