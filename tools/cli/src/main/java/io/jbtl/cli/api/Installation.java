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
 * @param common what every rank has on its class path
 */
public record Installation(List<String> common, Map<MpiApi, List<String>> skins) {
    public static final String LIB_PROPERTY = "jbtl.lib";

    public static Installation ofThisJvm() throws IOException {
        var installation = new Installation(new ArrayList<>(), new EnumMap<>(MpiApi.class));
        String lib = System.getProperty(LIB_PROPERTY);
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

    /** The entries that come before a program's own. */
    public List<String> classPath(MpiApi api) throws IOException {
        List<String> path = new ArrayList<>(common);
        path.addAll(skins.getOrDefault(api, List.of()));
        if (api == MpiApi.MPJ_EXPRESS) {
            path.addAll(mpjExpress());
        }
        return path;
    }

    private static List<String> mpjExpress() throws IOException {
        String express = System.getenv().getOrDefault("JBTL_MPJ_JAR", "/usr/share/java/mpj.jar");
        String fix = " Install Debian's libmpj-java, or set JBTL_MPJ_JAR to MPJ Express's mpj.jar.";
        if (!Files.isRegularFile(Path.of(express))) {
            throw new UsageException("--mpj needs MPJ Express, and " + express + " is not there." + fix);
        }
        if (packageIn(express).isJbtls()) {
            throw new UsageException("--mpj needs MPJ Express, and " + express + " is jbtl's stand-in for it." + fix);
        }
        List<String> jars =
                new ArrayList<>(List.of(Path.of(express).toAbsolutePath().toString()));
        // It needs log4j, which its own distribution keeps beside it, and Debian keeps in share/java.
        Path real = Path.of(express).toRealPath();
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
