package io.jbtl.cli.aot;

import io.jbtl.cli.Main;
import io.jbtl.cli.api.ClassPath;
import io.jbtl.cli.api.Installation;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.program.JvmFlags;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The two steps that make a cache: a run that records what it loads and links, and the JVM's assembly of that record.
 *
 * @param moduleFlags those of the JVMs that will use the cache
 * @param run the options and arguments of the first step's JVM
 */
record AotTraining(List<String> classPath, List<String> moduleFlags, List<String> run) {
    enum Outcome {
        MADE,
        FAILED,
        /** By the user's Ctrl-C, for example. The next start tries again. */
        INTERRUPTED
    }

    private static final Duration STEP_LIMIT = Duration.ofSeconds(90);
    private static final Set<Integer> INTERRUPTIONS = Set.of(129, 130, 143);

    /** With any other variable, a training run might join the user's job or take on its options. */
    private static final Set<String> ENVIRONMENT = Set.of("PATH", "LD_LIBRARY_PATH", "JBTL_UCX_HOME", "TMPDIR");

    private static final String WIDE_REFERENCES = "-XX:-UseCompressedOops";
    private static final String RECORD = "-XX:AOTMode=record";
    private static final String RECORD_FILE = "-XX:AOTConfiguration=record-%p";

    static AotTraining ofLauncher(List<String> classPath, String kind) {
        return new AotTraining(
                classPath,
                JvmFlags.MODULES.subList(0, 1),
                List.of(RECORD, RECORD_FILE, LauncherTraining.class.getName(), kind));
    }

    /** A real job. All its JVMs do much the same work, and the record of any will do. */
    static AotTraining ofRanks(List<String> classPath, MpiApi api, JobShape shape, boolean wide) {
        String job = switch (api) {
            case MPIJAVA -> "io.jbtl.mpijava.MpiJavaTrainingJob";
            case OPENMPI -> "io.jbtl.openmpi.OpenMpiTrainingJob";
            default -> "";
        };
        List<String> run = new ArrayList<>(List.of(Main.class.getName(), "run", "--api", api.word(), "-Xmx1g"));
        run.addAll(
                List.of("-n", Integer.toString(shape.ranks), "--ranks-per-jvm", Integer.toString(shape.ranksPerJvm)));
        List<String> flags = new ArrayList<>(JvmFlags.MODULES);
        if (wide) {
            flags.add(WIDE_REFERENCES);
            run.add(WIDE_REFERENCES);
        }
        run.addAll(List.of(RECORD, RECORD_FILE, "-cp", classPath.getLast(), RankTraining.class.getName(), job));
        return new AotTraining(classPath, flags, run);
    }

    Outcome run(Path work, Path cache, Path log) throws IOException, InterruptedException {
        List<String> first = new ArrayList<>(List.of(JvmFlags.MODULES.getFirst(), "-XX:TieredStopAtLevel=1"));
        first.add("-D" + Installation.LIB_PROPERTY + "=" + System.getProperty(Installation.LIB_PROPERTY));
        first.addAll(List.of("-cp", ClassPath.join(classPath)));
        first.addAll(run);
        int status = java(first, work, log);
        try (DirectoryStream<Path> records = Files.newDirectoryStream(work, "record-*")) {
            for (Path record : records) {
                if (status == 0 && !Files.exists(cache)) {
                    status = java(assembly(record, cache), work, log);
                }
            }
        }
        if (status == 0 && Files.exists(cache)) {
            return Outcome.MADE;
        }
        return INTERRUPTIONS.contains(status) ? Outcome.INTERRUPTED : Outcome.FAILED;
    }

    private List<String> assembly(Path record, Path cache) {
        List<String> options = new ArrayList<>(moduleFlags);
        options.addAll(List.of(
                "-XX:AOTMode=create",
                "-XX:AOTConfiguration=" + record.getFileName(),
                "-XX:AOTCache=" + cache.getFileName(),
                // Machines with different processors may share the cache, so it must hold no machine code.
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-AOTAdapterCaching",
                "-XX:-AOTStubCaching",
                "-cp",
                ClassPath.join(classPath)));
        return options;
    }

    private static int java(List<String> arguments, Path work, Path log) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(JvmFlags.java(), JvmFlags.COLLECTOR, "-XX:-UsePerfData"));
        command.addAll(arguments);
        var builder = new ProcessBuilder(command)
                .directory(work.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().keySet().retainAll(ENVIRONMENT);
        builder.environment().put("LC_ALL", "C.UTF-8");
        builder.environment().put("HOME", work.toString());
        builder.environment().put("JBTL_SYSCONFDIR", work.toString());
        Process process = builder.start();
        if (!process.waitFor(STEP_LIMIT)) {
            process.destroyForcibly();
        }
        return process.waitFor();
    }
}
