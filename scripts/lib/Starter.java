import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The main class of the archive's {@code mpj-home/lib/starter.jar}, which IDEs that are set up for MPJ Express start. It is Java 8, since it runs on the
 * project's JDK. It hands its arguments to the {@code jbtl} command, which finds its own JDK.
 */
public final class Starter {
    private Starter() {}

    public static void main(String[] args) throws Exception {
        File jar = new File(Starter.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        File archive = jar.getCanonicalFile().getParentFile().getParentFile().getParentFile();
        File script = new File(archive, File.separatorChar == '/' ? "bin/jbtl" : "bin/jbtl.cmd");
        List<String> command = new ArrayList<>(Arrays.asList(script.getPath(), "run", "--mpjrun"));
        command.addAll(Arrays.asList(args));
        Process job = new ProcessBuilder(command).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(job::destroy));
        System.exit(job.waitFor());
    }
}
