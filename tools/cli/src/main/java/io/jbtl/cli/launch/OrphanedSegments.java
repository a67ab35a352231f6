package io.jbtl.cli.launch;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.btl.nio.plan.NioPlan;
import io.jbtl.btl.nio.shm.SharedFolder;
import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * Removes the shared memory that killed ranks leave. UCX unlinks a posix segment only once it has filled it, and with
 * {@code UCX_POSIX_USE_PROC_LINK=n} only when it frees it.
 */
public final class OrphanedSegments {
    private static final Path FOLDER = Path.of("/dev/shm");
    private static final String PREFIX = "ucx_shm_posix_";

    private final Set<Path> older = segments();

    /** Removes the segments that have appeared since this was made and that no process has open or mapped. */
    void removeOrphans() {
        for (Path segment : segments()) {
            if (!older.contains(segment) && LauncherLibc.isUnused(segment)) {
                unlink(segment);
            }
        }
    }

    /** Removes the folders in which the component nio kept a job's mapped files. */
    public static void removeFoldersOf(JobDirectory job, Params params) {
        try {
            SharedFolder.removeAllOf(NioPlan.sharedFolder(params), job.id(), Files.getOwner(job.path()));
        } catch (IOException | BtlException _) {
            // Another thread or rank has cleaned up, and has removed the job's folder too.
        }
    }

    /** For a rank whose launcher is dead, so that nobody will clean up after it. */
    public static void unlinkMapped() {
        if (!LauncherLibc.IS_LINUX) {
            return;
        }
        try {
            String maps = Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1);
            for (Path segment : segments()) {
                if (maps.contains(segment + "\n")) {
                    unlink(segment);
                }
            }
        } catch (IOException e) {
            System.err.println("jbtl: cannot look for shared memory to remove: " + e);
        }
    }

    private static Set<Path> segments() {
        Set<Path> segments = new HashSet<>();
        String[] names = FOLDER.toFile().list();
        for (String name : names == null ? new String[0] : names) {
            if (name.startsWith(PREFIX)) {
                segments.add(FOLDER.resolve(name));
            }
        }
        return segments;
    }

    private static void unlink(Path segment) {
        try {
            Files.deleteIfExists(segment);
        } catch (IOException e) {
            System.err.println("jbtl: cannot remove " + segment + ": " + e);
        }
    }
}
