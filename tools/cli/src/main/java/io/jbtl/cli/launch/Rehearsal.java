package io.jbtl.cli.launch;

import io.jbtl.cli.Main;
import io.jbtl.cli.program.Program;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Threading;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Does what a launcher and a rank do as they start, so that the JVM can archive the classes that they load. The
 * scripts run it once, as the only rank of a job in the folder that its argument names.
 *
 * <p>The JDK's ahead-of-time cache would start ranks sooner still, but it loads every archived class at once and
 * replays this run's profiles. Both steer the compiler, and a rank's steady state matters more.
 */
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path source = Files.writeString(
                Path.of(args[0], "Empty.java"),
                "void main() { Runnable r = () -> IO.println(\"\" + List.of(1)); for (var _ : List.of(r)) {} }");
        Main.commandLine().parseArgs("run", "-n", "1", "--mca", "btl", "uct", source.toString());
        var program = new Program(source.toString(), List.of(), "", false, List.of(), Params.load());
        Launcher.run(new JobSpec(program, 1, true, false));
        try (Btl btl = Btl.open()) {
            System.out.printf("%s %d%n", btl.context(0).endpoint(0).route(), btl.size());
        }
        try (Mpi mpi = Mpi.open(Threading.MULTIPLE)) {
            mpi.world().barrier();
        }
    }
}
