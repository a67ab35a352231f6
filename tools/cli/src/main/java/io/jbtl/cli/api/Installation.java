package io.jbtl.cli.api;

import io.jbtl.cli.UsageException;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * jbtl's own jars. The scripts name their folder in {@value #LIB_PROPERTY}, and each package {@code mpi} lies in a
 * folder below it, so that it reaches only the programs that ask for it.
 *
 * @param common the command's class path, without the skins
 * @param ofScripts whether that holds nothing but the folder's jars. In a build tool's tests it holds the program too */
public record Installation(List<String> common, Map<MpiApi, List<String>> skins, boolean ofScripts) {
    public static final String LIB_PROPERTY = "jbtl.lib";

    /** How the jars of the libraries begin that jbtl needs in a rank. */
    private static final List<String> RANK_LIBRARIES = List.of("config-", "jspecify-");

    /** Likewise, those that only the command and its benchmarks need. */
    private static final List<String> COMMAND_LIBRARIES = List.of("HdrHistogram-", "jackson-", "picocli-");

    public static Installation ofThisJvm() throws IOException {
        String lib = System.getProperty(LIB_PROPERTY);
        var installation = new Installation(new ArrayList<>(), new EnumMap<>(MpiApi.class), lib != null);
        for (String entry : ClassPath.split(System.getProperty("java.class.path"))) {
            // Without the scripts, as in a build tool's tests, the skins lie among the other entries.
            MpiPackage held = lib == null ? packageIn(entry) : MpiPackage.ABSENT;
            if (held.isJbtls()) {
                installation.skins.put(held.api, List.of(entry));
            } else {
                installation.common.add(entry);
            }
        }
        if (lib != null) {
            for (MpiApi api : List.of(MpiApi.MPIJAVA, MpiApi.OPENMPI)) {
                installation.skins.put(api, ClassPath.jarsIn(new File(lib, api.word())));
            }
            installation.skins.put(MpiApi.MPJ_EXPRESS, ClassPath.jarsIn(new File(lib, "mpj")));
        }
        return installation;
    }

    private static MpiPackage packageIn(String entry) throws IOException {
        try (var path = new ClassPath(List.of(entry))) {
            ClassPath.Entry holder = path.find(MpiPackage.MAIN_CLASS + ".class");
            boolean itself = holder != null && holder.file().equals(new File(entry).getAbsoluteFile());
            return itself ? MpiPackage.on(path) : MpiPackage.ABSENT;
        }
    }

    public boolean has(MpiApi api) {
        return !skins.getOrDefault(api, List.of()).isEmpty();
    }

    /**
     * Returns the class path of a rank. jbtl's own jars come first, as an ahead-of-time cache demands. The libraries come last, so that
     * a program's own copy of one wins.
     */
    public List<String> classPath(MpiApi api, List<String> program) throws IOException {
        List<String> path = ownJars(api);
        if (api == MpiApi.MPJ_EXPRESS) {
            path.add(mpjExpress().toString());
        }
        path.addAll(program);
        path.addAll(named(RANK_LIBRARIES));
        path.addAll(ofScripts ? List.of() : commandLibraries());
        if (api == MpiApi.MPJ_EXPRESS) {
            path.addAll(log4jOf(mpjExpress()));
        }
        return path;
    }

    /** Returns the entries that hold jbtl itself. */
    public List<String> ownJars(MpiApi api) {
        List<String> path = new ArrayList<>(common);
        path.removeAll(named(RANK_LIBRARIES));
        path.removeAll(commandLibraries());
        path.addAll(skins.getOrDefault(api, List.of()));
        return path;
    }

    /** Returns the libraries that a program does not get. */
    public List<String> commandLibraries() {
        return named(COMMAND_LIBRARIES);
    }

    private List<String> named(List<String> prefixes) {
        List<String> jars = new ArrayList<>();
        for (String entry : common) {
            if (entry.endsWith(".jar") && ApiDetector.startsWithAny(new File(entry).getName(), prefixes)) {
                jars.add(entry);
            }
        }
        return jars;
    }

    private static Path mpjExpress() throws IOException {
        String express = System.getenv().getOrDefault("JBTL_MPJ_JAR", "/usr/share/java/mpj.jar");
        String fix = " Install Debian's libmpj-java, or set JBTL_MPJ_JAR to MPJ Express's mpj.jar.";
        if (!Files.isRegularFile(Path.of(express))) {
            throw new UsageException("--mpj needs MPJ Express, and " + express + " is not there." + fix);
        }
        if (packageIn(express).isJbtls()) {
            throw new UsageException("--mpj needs MPJ Express, and " + express + " is jbtl's stand-in for it." + fix);
        }
        return Path.of(express).toAbsolutePath();
    }

    /** MPJ Express needs log4j, which its own distribution keeps beside it, and Debian keeps in share/java. */
    private static List<String> log4jOf(Path express) throws IOException {
        List<String> jars = new ArrayList<>();
        Path real = express.toRealPath();
        for (Path folder : List.of(real.resolveSibling("."), real.resolveSibling("../../java"))) {
            if (Files.isDirectory(folder)) {
                try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, "log4j-1.2{,.[0-9]*}.jar")) {
                    found.forEach(jar -> jars.add(jar.normalize().toString()));
                }
            }
        }
        return jars;
    }
}
