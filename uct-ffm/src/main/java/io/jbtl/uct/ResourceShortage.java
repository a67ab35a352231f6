package io.jbtl.uct;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds out what this process lacks, since UCT gives one vague status for a full folder and for too many open files. */
public final class ResourceShortage {
    /** Less than this is too little for a queue or a ring. */
    private static final long LITTLE_ROOM = 4 << 20;

    /** UCT may need this many descriptors for one step. */
    private static final int FEW_DESCRIPTORS = 3;

    private ResourceShortage() {}

    /** Returns the folder in which the posix domain makes its segments. */
    public static File sharedMemoryFolder() {
        return new File(System.getenv().getOrDefault("UCX_POSIX_DIR", "/dev/shm"));
    }

    /** Returns the shortage that explains why a step has failed, with its remedy, or null if none is seen. */
    static @Nullable String explain(String step, int status) {
        if (lacksDescriptors()) {
            return "this process has run out of file descriptors: raise 'ulimit -n'";
        }
        File folder = sharedMemoryFolder();
        long free = folder.getUsableSpace();
        return step.contains("posix") && (status == Ucs.ERR_NO_MEMORY || free < LITTLE_ROOM)
                ? folder + " has only " + (free >> 10) + " KiB free, and a rank needs about " + (LITTLE_ROOM >> 20)
                        + " MiB beside its allocations: enlarge it, as docker run --shm-size does"
                : null;
    }

    static boolean lacksDescriptors() {
        return !canOpen(FEW_DESCRIPTORS);
    }

    private static boolean canOpen(int descriptors) {
        try (var _ = new FileInputStream("/dev/null")) {
            return descriptors == 1 || canOpen(descriptors - 1);
        } catch (IOException e) {
            return false;
        }
    }
}
