package io.jbtl.cli.program;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.rank.RankMain;
import io.jbtl.params.Params;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The command line that starts the JVM of a rank, whichever launcher asked for it. */
public final class RankJvm {
    private static final Pattern COLLECTOR = Pattern.compile("-XX:\\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC");

    private static final String MPJ_CONF = "mpjexpress.conf";

    private static final List<String> FLAGS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            // A rank that is killed would leave its file of counters behind.
            "-XX:-UsePerfData",
            // Otherwise a thread that waits in the kernel delays the exit by 0.3 s.
            "-XX:UserThreadWaitAttemptsAtExit=0",
            // Standard output is the program's, and a class archive that does not suit the user's options is no fault.
            "-Xlog:disable",
            "-Xlog:all=warning,cds*=off,aot*=off:stderr");

    private RankJvm() {}

    /**
     * Saves the parameters in {@code folder}, and compiles the program into it if it is a source file.
     *
     * @param property the name under which {@link RankMain} learns of the folder, which tells it whose that is
     */
    public static List<String> prepare(Program program, Path folder, String property) throws IOException {
        Path classes = folder.resolve("classes");
        Path params = folder.resolve("params");
        program.params().save(params);

        List<String> classPath = new ArrayList<>(List.of(System.getProperty("java.class.path")));
        if (program.mpj()) {
            classPath.addAll(mpjJars());
        }
        int firstOfUser = classPath.size();
        if (!program.classPath().isEmpty()) {
            classPath.add(program.classPath());
        }
        String main = program.main();
        if (program.isSourceFile()) {
            main = SourceFile.read(Path.of(main)).compile(String.join(File.pathSeparator, classPath), classes);
            classPath.add(firstOfUser, classes.toString());
        }

        List<String> command = new ArrayList<>();
        if (program.mpj() && !hasMpjHome()) {
            Files.createFile(Files.createDirectory(folder.resolve("conf")).resolve(MPJ_CONF));
            command.addAll(List.of("/usr/bin/env", "MPJ_HOME=" + folder));
        }
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        String archive = System.getProperty("jbtl.cds");
        if (archive != null) {
            command.add("-XX:SharedArchiveFile=" + archive);
        }
        if (!choosesCollector(program)) {
            // It has the cheapest barriers, and no threads to take the core from a rank that polls.
            command.add("-XX:+UseSerialGC");
        }
        command.add("-D" + property + "=" + folder);
        command.add("-D" + Params.SAVED_PROPERTY + "=" + params);
        command.add("-D" + RankMain.MPJ + "=" + program.mpj());
        command.addAll(program.jvmOptions());
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), RankMain.class.getName()));
        command.add(main);
        command.addAll(program.arguments());
        return command;
    }

    /** A JVM that is given two collectors does not start. */
    private static boolean choosesCollector(Program program) {
        List<String> options = new ArrayList<>(program.jvmOptions());
        for (String variable : List.of("JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")) {
            options.add(System.getenv().getOrDefault(variable, ""));
        }
        return COLLECTOR.matcher(String.join(" ", options)).find();
    }

    /** Without its configuration file, which may be empty, {@code MPI.Init} prints a stack trace. */
    private static boolean hasMpjHome() {
        String home = System.getenv("MPJ_HOME");
        return home != null && Files.isReadable(Path.of(home, "conf", MPJ_CONF));
    }

    private static List<String> mpjJars() throws IOException {
        String express = System.getenv().getOrDefault("JBTL_MPJ_JAR", "/usr/share/java/mpj.jar");
        if (!Files.isRegularFile(Path.of(express))) {
            throw new UsageException("--mpj needs MPJ Express, and " + express
                    + " is not there. Install Debian's libmpj-java, or set JBTL_MPJ_JAR to MPJ Express's mpj.jar.");
        }
        // Where the scripts did not start us, the device has to be on the class path already.
        String lib = System.getProperty("jbtl.lib");
        List<String> jars = new ArrayList<>();
        if (lib != null) {
            jars.add(Path.of(lib, "mpj", "*").toString());
        }
        jars.add(express);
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
