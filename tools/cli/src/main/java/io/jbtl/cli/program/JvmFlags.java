package io.jbtl.cli.program;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The options that jbtl gives a rank's JVM, and which of them the user's own options rule out. */
public final class JvmFlags {
    /** These shape the module graph, so an ahead-of-time cache fits only a JVM with the same ones. */
    public static final List<String> MODULES =
            List.of("--enable-native-access=ALL-UNNAMED", "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED");

    /** It has the cheapest barriers, and no threads to take the core from a rank that polls. */
    public static final String COLLECTOR = "-XX:+UseSerialGC";

    private static final List<String> ALWAYS = List.of(
            // Otherwise a thread that waits in the kernel delays the exit by 0.3 s.
            "-XX:UserThreadWaitAttemptsAtExit=0",
            // Standard output is the program's, and a cache that does not suit the user's options is no fault.
            "-Xlog:disable",
            "-Xlog:all=warning,cds*=off,aot*=off,perf*=off:stderr");

    private static final String COMPILE_COMMANDS = "compile-commands";

    private static final List<String> COLLECTORS = List.of("Serial", "Parallel", "G1", "Z", "Shenandoah", "Epsilon");

    /**
     * With these the JVM would refuse to start, or would refuse the cache and then do without the JDK's own archive too.
     * An at sign or {@code OptionsFile} names a file that might hold any of them.
     */
    private static final List<String> AGAINST_CACHE = List.of(
            "-Xshare",
            "SharedArchive",
            "ArchiveClassesAtExit",
            "SharedClassListFile",
            "DumpLoadedClassList",
            "-XX:AOTCache",
            "-XX:AOTMode",
            "--add-",
            "--module-path",
            "--patch-module",
            "--enable-native-access",
            "-Xbootclasspath",
            "-agentlib",
            "-agentpath",
            "-javaagent",
            "UseZGC",
            "UseCompressed",
            "UseCompactObjectHeaders",
            "java.system.class.loader",
            "OptionsFile",
            " @");

    private final String usersOptions;

    JvmFlags(Program program) {
        var all = new StringBuilder(" ").append(String.join(" ", program.jvmOptions()));
        Map<String, String> exported = program.environment();
        for (String variable : List.of("JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")) {
            all.append(' ')
                    .append(exported.getOrDefault(variable, System.getenv().getOrDefault(variable, "")));
        }
        usersOptions = all.toString().replace(MODULES.getFirst(), "");
    }

    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    /** Writes the JIT's commands into {@code folder}, and returns the option that names them. */
    static String compileCommands(Path folder) throws IOException {
        Path file = folder.resolve(COMPILE_COMMANDS);
        try (InputStream commands = JvmFlags.class.getResourceAsStream(COMPILE_COMMANDS)) {
            Files.copy(Objects.requireNonNull(commands), file);
        }
        return "-XX:CompileCommandFile=" + file;
    }

    List<String> basic() {
        List<String> flags = new ArrayList<>(MODULES);
        flags.addAll(ALWAYS);
        // A JVM that is given two collectors does not start.
        for (String collector : COLLECTORS) {
            if (usersOptions.contains("-XX:+Use" + collector + "GC")) {
                return flags;
            }
        }
        flags.add(COLLECTOR);
        return flags;
    }

    boolean allowsCache() {
        for (String option : AGAINST_CACHE) {
            if (usersOptions.contains(option)) {
                return false;
            }
        }
        return true;
    }
}
