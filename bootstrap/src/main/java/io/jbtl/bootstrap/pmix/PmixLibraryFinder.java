package io.jbtl.bootstrap.pmix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the launcher's own PMIx library. A client of another release or build may not be able to talk to it. */
final class PmixLibraryFinder {
    static final String VARIABLE = "JBTL_PMIX_LIB";
    /** Open MPI 4 builds the PMIx that it bundles into this plug-in, and installs no libpmix. */
    static final String BUNDLED = "/mca_pmix_pmix3x.so";

    private static final String SYSTEM = "libpmix.so.2";
    private static final int MOST_ANCESTORS = 64;

    private PmixLibraryFinder() {}

    /** The files to try, best first. */
    static List<String> candidates() {
        String named = System.getenv(VARIABLE);
        if (named != null && !named.isEmpty()) {
            return List.of(named);
        }
        String process = "self";
        for (int i = 0; i < MOST_ANCESTORS && process != null; i++) {
            String library = mappedIn(read(process, "maps"));
            // A rank in a container may not see its launcher's files.
            if (library != null && new File(library).exists()) {
                // Some builds of the plug-in rename PMIx's functions, and so cannot serve.
                return library.endsWith(BUNDLED) ? List.of(library, SYSTEM) : List.of(library);
            }
            process = parentIn(read(process, "stat"));
        }
        // Slurm's daemon is root's and cannot be looked into; there the system's library is the likeliest.
        return List.of(SYSTEM);
    }

    /** The path of a PMIx library in the text of {@code /proc/PID/maps}. */
    static @Nullable String mappedIn(String maps) {
        int name = maps.indexOf("/libpmix.so");
        if (name < 0) {
            name = maps.indexOf(BUNDLED);
        }
        if (name < 0) {
            return null;
        }
        int end = maps.indexOf('\n', name);
        return maps.substring(maps.indexOf('/', maps.lastIndexOf('\n', name)), end < 0 ? maps.length() : end);
    }

    /** {@code /proc/PID/stat} starts with {@code pid (name) state parent}, and the name may hold anything. */
    private static @Nullable String parentIn(String stat) {
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).split(" ", 4);
        return fields.length < 4 || fields[2].equals("0") ? null : fields[2];
    }

    private static String read(String process, String file) {
        try (InputStream in = new FileInputStream("/proc/" + process + "/" + file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException _) {
            return "";
        }
    }
}
