package io.jbtl.cli.aot;

import io.jbtl.cli.RootCommand;
import io.jbtl.cli.api.ClassPath;
import io.jbtl.cli.api.DroppedSends;
import io.jbtl.cli.api.Installation;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.launch.LaunchCommand;
import io.jbtl.cli.launch.LauncherLibc;
import io.jbtl.cli.options.LaunchLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Does what the command does as it starts a job, so that the JVM can record it. The kind {@code compiler} also compiles
 * a source file and sets up picocli. The JVM loads all of a cache at once, so other jobs start from the smaller kind.
 */
final class LauncherTraining {
    private static final String SOURCE = """
            import java.util.*;

            public class Sample {
                public static void main(String[] args) throws Exception {
                    double[] values = new double[args.length + 1];
                    List<Runnable> tasks = new ArrayList<>();
                    for (int i = 0; i < values.length; i++) {
                        values[i] += i > 0 ? Math.sqrt(i) : 1L;
                        tasks.add(() -> System.out.printf("%f", values[0]));
                    }
                    for (Runnable task : tasks) {
                        try {
                            task.run();
                        } catch (RuntimeException e) {
                            throw new Exception("failed: " + e);
                        }
                    }
                }
            }
            """;

    private LauncherTraining() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        String classPath = System.getProperty("java.class.path");
        run("-n", "2", "--mca", "btl", "uct", "-Xmx64m", "-cp", classPath, Idle.class.getName());
        run("-n", "2", "--ranks-per-jvm", "all", "-cp", classPath, Idle.class.getName());
        run("-n", "2", "-cp", classPath, Idle.class.getName());
        trainOnSends();
        // A real job also looks for its ranks' cache. One class that is missing here would have it open the jars.
        var _ = AotTraining.ofRanks(List.of(classPath), MpiApi.MPIJAVA, JobShape.RANK, false);
        // The command is missing, so this returns.
        var _ = LauncherLibc.exec(List.of("/proc/self/absent"), Map.of(), null);
        if (args[0].equals("compiler")) {
            run("-n", "1", Files.writeString(Path.of("Sample.java"), SOURCE).toString());
            RootCommand.create().execute("classpath", "--api", "none");
        }
    }

    /** The launcher reads the code of an mpiJava program that has requests, as the skin's own training job does. */
    private static void trainOnSends() throws IOException {
        try (var path = new ClassPath(Installation.ofThisJvm().ownJars(MpiApi.MPIJAVA))) {
            var _ = DroppedSends.arePossible(path, "io.jbtl.mpijava.MpiJavaTrainingJob");
        }
    }

    private static void run(String... words) throws IOException, InterruptedException {
        var _ = LaunchCommand.execute(LaunchLine.parse("run", List.of(words)));
    }

    /** A program that does nothing. */
    static final class Idle {
        private Idle() {}

        public static void main(String[] args) {}
    }
}
