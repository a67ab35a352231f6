package io.jbtl.uct;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The UCX of this process: the one under the prefix {@code JBTL_UCX_HOME}, else the system's. It is loaded on first use
 * and never unloaded. Any thread may call.
 */
public final class Ucx {
    private static final String HOME = "JBTL_UCX_HOME";
    private static final String REMEDY = "Install UCX 1.13 or later (Debian and Ubuntu: libucx0; Fedora, RHEL and"
            + " conda-forge: ucx), or set " + HOME + " to the prefix of an installation.";

    private static final String FIRST_IN_1_13 = "uct_md_mkey_pack_v2";

    private static volatile @Nullable SymbolLookup symbols;

    /** The libucs that other code had loaded before us, or null. */
    private static volatile @Nullable Path loadedUcs;

    private Ucx() {}

    /**
     * Loads UCX unless it is loaded.
     *
     * @throws UctException if it is absent, naming the packages that have it
     */
    public static void load() {
        lookup();
    }

    /** The version, such as {@code 1.22.0}. Only libucp knows it, so this loads that too; empty if it is absent. */
    public static Optional<String> version() {
        load();
        return loadedVersion();
    }

    private static Optional<String> loadedVersion() {
        try {
            MemorySegment function = open("libucp.so.0").findOrThrow("ucp_get_version_string");
            return Optional.of(RawMemory.string(Native.call(function, 0, 0, 0)));
        } catch (UctException absent) {
            return Optional.empty();
        }
    }

    /** After {@link #load} has thrown, returns whether that is for want of a usable UCX, and not of the one that the user named. */
    public static boolean isAbsent() {
        return symbols == null
                && loadedUcs == null
                && System.getenv().getOrDefault(HOME, "").isBlank();
    }

    static boolean has(String name) {
        return lookup().find(name).isPresent();
    }

    static MemorySegment symbol(String name) {
        return lookup().findOrThrow(name);
    }

    /** Calls a function of libuct or libucs by name, outside the data path. */
    static long call(String function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, 6);
        return Native.call(symbol(function), a[0], a[1], a[2], a[3], a[4], a[5]);
    }

    /** Calls a function that returns a status, and throws in the name of {@code step} if that is an error. */
    static void check(String step, String function, long... arguments) {
        int status = (byte) call(function, arguments);
        if (status < 0) {
            throw UctException.ofCall(step, status);
        }
    }

    private static SymbolLookup lookup() {
        SymbolLookup loaded = symbols;
        return loaded != null ? loaded : loadOnce();
    }

    private static synchronized SymbolLookup loadOnce() {
        SymbolLookup loaded = symbols;
        if (loaded == null) {
            if (!System.getProperty("os.name").equals("Linux")) {
                throw new UctException("UCX needs Linux.", Ucs.ERR_UNSUPPORTED, null);
            }
            configure();
            loadedUcs = findLoadedUcs();
            // libucs brings libucm by its run path: the two need each other, so libucm may not load alone.
            SymbolLookup ucs = open("libucs.so.0");
            loaded = open("libuct.so.0").or(ucs);
            if (loaded.find(FIRST_IN_1_13).isEmpty()) {
                throw new UctException(
                        "UCX " + loadedVersion().orElse("here") + " is older than 1.13, whose structs jbtl uses. "
                                + REMEDY,
                        Ucs.ERR_UNSUPPORTED,
                        null);
            }
            // Other code may have loaded UCX before us, with its defaults.
            Native.call(ucs.findOrThrow("ucs_debug_disable_signals"), 0, 0, 0);
            symbols = loaded;
        }
        return loaded;
    }

    /** libucs reads these from the environment while it is being loaded. */
    private static void configure() {
        // HotSpot needs SIGSEGV in normal operation and a munmap that is not patched, whatever the site has set.
        setenv("UCX_HANDLE_ERRORS", "none", true);
        setenv("UCX_DEBUG_SIGNO", "0", true);
        setenv("UCX_MEM_EVENTS", "no", true);
        // Standard output belongs to the application, and failures reach it as statuses.
        setenv("UCX_LOG_FILE", "stderr", false);
        setenv("UCX_LOG_LEVEL", "fatal", false);
    }

    private static void setenv(String name, String value, boolean overwrite) {
        try (CallArena arena = new CallArena()) {
            Native.call(Native.libc("setenv"), arena.string(name), arena.string(value), overwrite ? 1 : 0);
        }
    }

    /** A process can have only one libucs, since the others find it by name. So its UCX is the one to use. */
    private static @Nullable Path findLoadedUcs() {
        String maps;
        try (InputStream in = new FileInputStream("/proc/self/maps")) {
            maps = new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UctException("UCX and jbtl need /proc: mount it", Ucs.ERR_NO_DEVICE, e);
        }
        int name = maps.indexOf("/libucs.so");
        if (name < 0) {
            return null;
        }
        Path found = Path.of(maps.substring(maps.indexOf('/', maps.lastIndexOf('\n', name)), maps.indexOf('\n', name)));
        String home = System.getenv().getOrDefault(HOME, "");
        if (!Files.exists(sibling(found, "libuct.so.0"))) {
            throw new UctException(
                    "This process had loaded " + found
                            + ", which has no libuct beside it, so it cannot load the UCX of "
                            + (home.isBlank() ? "the system" : home)
                            + ". Open jbtl before the library that loads it, or have both use one UCX.",
                    Ucs.ERR_NO_DEVICE,
                    null);
        }
        if (!home.isBlank() && !found.startsWith(Path.of(home).toAbsolutePath())) {
            System.getLogger("io.jbtl")
                    .log(
                            System.Logger.Level.WARNING,
                            HOME + " is " + home + ", but this process had loaded " + found
                                    + " already, so jbtl uses that UCX");
        }
        return found;
    }

    private static Path sibling(Path ucs, String library) {
        return ucs.resolveSibling(
                ucs.getFileName().toString().replace("libucs", library.substring(0, library.indexOf('.'))));
    }

    private static SymbolLookup open(String library) {
        String home = System.getenv(HOME);
        Path ucs = loadedUcs;
        String name = ucs != null
                ? sibling(ucs, library).toString()
                : home == null || home.isBlank() ? library : locate(home, library);
        try {
            return SymbolLookup.libraryLookup(name, Arena.global());
        } catch (IllegalArgumentException e) {
            throw new UctException("Cannot load " + name + ". " + REMEDY, Ucs.ERR_NO_DEVICE, e);
        }
    }

    private static String locate(String home, String library) {
        for (String directory : List.of("lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu")) {
            Path file = Path.of(home, directory, library);
            if (Files.exists(file)) {
                return file.toAbsolutePath().toString();
            }
        }
        throw new UctException(
                HOME + " is " + home + ", which has no lib/" + library + ". " + REMEDY, Ucs.ERR_NO_DEVICE, null);
    }
}
