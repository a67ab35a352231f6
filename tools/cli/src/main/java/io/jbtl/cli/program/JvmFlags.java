package io.jbtl.cli.program;

import io.jbtl.cli.rank.HeapShare;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The options that jbtl gives a rank's JVM, and which of them the user's own options rule out. */
public final class JvmFlags {
    /** These shape the module graph, so an ahead-of-time cache fits only a JVM with the same ones. */
    public static final List<String> MODULES =
            List.of("--enable-native-access=ALL-UNNAMED", "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED");

    /** It has the cheapest barriers, and no threads to take the core from a rank that polls. */
    public static final String COLLECTOR = "-XX:+UseSerialGC";

    /**
     * With several ranks in a JVM all stop for a collection, so it takes all their cores. Its barriers are as cheap as the serial collector's.
     * The second option keeps ranks whose objects are neighbours from writing to one cache line of the card table.
     */
    private static final List<String> SHARED_COLLECTOR = List.of("-XX:+UseParallelGC", "-XX:+UseCondCardMark");

    /** A larger heap needs references of 64 bits, and so another ahead-of-time cache. */
    static final long MOST_COMPRESSED_HEAP = 31L << 30;

    /** The part of the machine's memory that a heap may take. */
    private static final double MOST_OF_MACHINE = 0.9;

    /** The options that set a heap's limit. Group 1 is a number of bytes, group 2 its unit, and group 3 a percentage of the machine. */
    private static final String HEAP_LIMIT =
            "(?:-Xmx|-XX:MaxHeapSize=)(\\d{1,18})([kmgtKMGT]?)|-XX:MaxRAMPercentage=(\\d{1,3}(?:\\.\\d+)?)";

    /** These watch or limit a whole JVM, so the user means them for one rank. */
    private static final List<String> AGAINST_SHARING = List.of(
            "-agent",
            "-javaagent",
            "-Xrun",
            "-Xlog",
            "-verbose",
            "-Xbootclasspath",
            "--module-path",
            "--patch-module",
            "ActiveProcessorCount",
            "FlightRecord",
            "MaxDirectMemorySize",
            "MaxMetaspaceSize",
            "MaxRAM=",
            "NewSize",
            "-Xmn",
            "OutOfMemoryError",
            "jmxremote",
            "java.system.class.loader");

    private static final List<String> ALWAYS = List.of(
            // Otherwise a thread that waits in the kernel delays the exit by 0.3 s.
            "-XX:UserThreadWaitAttemptsAtExit=0",
            // Standard output is the program's, and a cache that does not suit the user's options is no fault.
            "-Xlog:disable",
            "-Xlog:all=warning,cds*=off,aot*=off,perf*=off:stderr");

    /**
     * The serial collector leaves safepoint polls out of counted loops. One long loop would then hold up every other thread of the rank,
     * among them the one that serves its peers.
     */
    private static final List<String> LOOP_POLLS =
            List.of("-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=1000");

    /** A heap may grow to a quarter of the machine, so fewer ranks than this cannot fill it. */
    private static final int LEAST_RANKS_TO_SHARE = 4;

    /** A JVM starts with a young generation of this fraction of the machine. Ranks that share a JVM get the sum of theirs. */
    private static final int YOUNG_FRACTION_OF_MACHINE = 192;

    private static final long LEAST_SHARE = 96 << 20;
    private static final int MOST_OPTION_FILE_BYTES = 1 << 20;

    /** An at sign names a file of options, and so do two flags. Group 1 is its name, which may be in quotes. */
    private static final String OPTION_FILE =
            "(?:\\s[\"']?@[\"']?|-XX:(?:VMOptionsFile|Flags)=[\"']?)((?<=[\"']|[\"']@)[^\"']+|\\S+)";

    private static final String COMPILE_COMMANDS = "compile-commands";

    private static final List<String> OTHER_COLLECTORS = List.of("Parallel", "G1", "Z", "Shenandoah", "Epsilon");

    /**
     * With these the JVM would refuse to start, or would refuse the cache and then do without the JDK's own archive too.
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
            "java.system.class.loader");

    private final String usersOptions;

    JvmFlags(Program program) {
        var all = new StringBuilder();
        Map<String, String> exported = program.environment();
        for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
            all.append(' ')
                    .append(exported.getOrDefault(variable, System.getenv().getOrDefault(variable, "")));
        }
        all.append(' ').append(String.join(" ", program.jvmOptions()));
        // The second round finds a flag's file that is named in an at sign's file.
        String inFiles = filesNamedIn(all.toString(), program.workingDirectory());
        all.append(inFiles).append(filesNamedIn(inFiles, program.workingDirectory()));
        usersOptions = all.toString().replace(MODULES.getFirst(), "");
    }

    /** Returns what the files of options hold, without their comments. */
    private static String filesNamedIn(String options, @Nullable Path workingDirectory) {
        var text = new StringBuilder();
        if (options.contains("@") || options.contains("-XX:")) {
            for (Matcher named = Pattern.compile(OPTION_FILE).matcher(options); named.find(); ) {
                File file = new File(named.group(1));
                try (InputStream in = new FileInputStream(
                        file.isAbsolute() || workingDirectory == null
                                ? file
                                : new File(workingDirectory.toFile(), named.group(1)))) {
                    text.append(' ')
                            .append(new String(in.readNBytes(MOST_OPTION_FILE_BYTES), StandardCharsets.UTF_8)
                                    .replaceAll("(?m)(^|\\s)#.*", ""));
                } catch (IOException unreadable) {
                    // The rank's JVM says so.
                }
            }
        }
        return text.toString();
    }

    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    /** Writes the JIT's commands into {@code folder}, and returns the option that names them. */
    static String compileCommands(Path folder) throws IOException {
        Path file = folder.resolve(COMPILE_COMMANDS);
        try (InputStream commands = JvmFlags.class.getResourceAsStream(COMPILE_COMMANDS)) {
            Files.copy(Objects.requireNonNull(commands), file, StandardCopyOption.REPLACE_EXISTING);
        }
        return "-XX:CompileCommandFile=" + file;
    }

    /** Returns the options for a JVM of some of the machine's {@code localRanks}. */
    List<String> basic(int localRanks, int ranksPerJvm) {
        List<String> flags = new ArrayList<>(MODULES);
        flags.addAll(ALWAYS);
        // A JVM that is given two collectors does not start.
        boolean ours = ranksPerJvm == 1 || !hasAny("+UseSerialGC", "-UseParallelGC");
        for (String collector : OTHER_COLLECTORS) {
            ours &= !hasAny("+Use" + collector + "GC");
        }
        if (ours && !hasAny("-UseSerialGC")) {
            flags.addAll(ranksPerJvm == 1 ? List.of(COLLECTOR) : SHARED_COLLECTOR);
        }
        if (!hasAny("CountedLoopSafepoints", "LoopStripMiningIter")) {
            flags.addAll(LOOP_POLLS);
        }
        if (ours && ranksPerJvm > 1 && !hasAny("-Xmn", "NewSize", "NewRatio")) {
            // Left to itself the parallel collector doubles the young generation again and again, and the page faults
            // cost more than it saves.
            long young =
                    memory() / Math.max(YOUNG_FRACTION_OF_MACHINE, HeapShare.YOUNG_FRACTION * localRanks) * ranksPerJvm;
            flags.add("-Xmn" + Math.min(young, sharedHeap(ranksPerJvm) / 3));
        }
        // Whoever sets a least size wants the memory used.
        if (localRanks >= LEAST_RANKS_TO_SHARE
                && !hasAny("-Xms", "-Xmn", "NewSize", "InitialHeapSize", "InitialRAM", "Epsilon")) {
            long share = Math.max(LEAST_SHARE, memory() / localRanks) * ranksPerJvm;
            flags.add("-D" + HeapShare.PROPERTY + "=" + share);
            if (ours && ranksPerJvm == 1 && !hasAny("-Xmx", "MaxHeapSize", "MaxRAM", "NewRatio")) {
                flags.add("-XX:MaxNewSize=" + share / HeapShare.YOUNG_FRACTION);
            }
        }
        return flags;
    }

    /** The bean knows of a cgroup's limit. */
    private static long memory() {
        return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getTotalMemorySize();
    }

    /** Returns the bytes of the heap that several ranks share. */
    long sharedHeap(int ranks) {
        return sharedHeap(usersOptions, ranks, memory());
    }

    /** Returns the sum of the limits that the ranks would each have had with these options, as far as the machine has it. */
    static long sharedHeap(String options, int ranks, long memory) {
        double ofMachine = memory / 4.0;
        double given = 0;
        if (options.contains("-X")) {
            for (Matcher limit = Pattern.compile(HEAP_LIMIT).matcher(options); limit.find(); ) {
                if (limit.group(3) != null) {
                    ofMachine = memory * Double.parseDouble(limit.group(3)) / 100;
                } else {
                    String unit = limit.group(2).toLowerCase(Locale.ROOT);
                    given = Math.scalb(
                            Double.parseDouble(limit.group(1)), unit.isEmpty() ? 0 : 10 * (1 + "kmgt".indexOf(unit)));
                }
            }
        }
        double each = given != 0 ? given : ofMachine;
        return (long) Math.max(each, Math.min(each * ranks, memory * MOST_OF_MACHINE)) & -1024;
    }

    /** Returns part of an option of the user's that rules out sharing a JVM unasked, or null. */
    @Nullable
    String optionAgainstSharing() {
        for (String option : AGAINST_SHARING) {
            if (hasAny(option)) {
                return option;
            }
        }
        return null;
    }

    boolean allowsCache() {
        return !hasAny(AGAINST_CACHE.toArray(new String[0]));
    }

    private boolean hasAny(String... options) {
        for (String option : options) {
            if (usersOptions.contains(option)) {
                return true;
            }
        }
        return false;
    }
}
