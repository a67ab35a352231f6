package io.jbtl.cli.launch;

import io.jbtl.cli.cluster.ClusterLauncher;
import io.jbtl.cli.options.Allocation;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import io.jbtl.cli.options.Placement;
import io.jbtl.cli.options.RanksPerJvm;
import io.jbtl.cli.program.Program;
import io.jbtl.cli.program.ProgramOptions;
import io.jbtl.mpi.Mpi;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** Carries out {@code jbtl run} or {@code jbtl rank}. */
public final class LaunchCommand {
    private LaunchCommand() {}

    /** Returns the job's status, unless this process is replaced by a rank or by another launcher. */
    public static int execute(LaunchLine line) throws IOException, InterruptedException {
        if (!line.isRun()) {
            throw RankExec.become(line);
        }
        if (line.programs().size() > 1 && RanksPerJvm.read(line) > 1) {
            throw line.usage("the ranks of a job of several programs have a JVM each. Leave out --ranks-per-jvm.");
        }
        List<Placement> placements = Placement.of(
                line, Allocation.of(System.getenv()), () -> CpuBinding.cores(line.has(LaunchOption.HARDWARE_THREADS)));
        int ranks = 0;
        for (Placement placement : placements) {
            if (!placement.isLocal()) {
                throw ClusterLauncher.become(line, placements);
            }
            ranks += placement.ranks();
        }
        boolean bind = binds(line);
        List<Program> programs = new ArrayList<>();
        for (LaunchLine each : line.programs()) {
            programs.addAll(Collections.nCopies(
                    line.programs().size() == 1 ? ranks : each.ranks(), ProgramOptions.read(each, ranks)));
        }
        var job = new JobSpec(
                programs,
                RanksPerJvm.read(line),
                bind,
                line.has(LaunchOption.KEEP_GOING),
                line.has(LaunchOption.REPORT_BINDINGS),
                JobStreams.read(line, ranks),
                Objects.requireNonNullElse(line.time(LaunchOption.GRACE), JobSpec.GRACE));
        warnOfUnusedPlacement(line, placements.getFirst());
        return Launcher.run(job);
    }

    private static void warnOfUnusedPlacement(LaunchLine line, Placement placement) {
        List<String> unused = new ArrayList<>(placement.unknown);
        String bindTo = line.last(LaunchOption.BIND_TO);
        if (bindTo != null && !bindTo.matches("(?i)none|core(:.*)?")) {
            unused.add("--bind-to " + bindTo);
        }
        for (String option : unused) {
            System.err.println("jbtl: " + option
                    + " has no effect, since on one machine each rank gets an equal share of the cores."
                    + " For that placement, start jbtl rank with Open MPI's mpirun.");
        }
        String node = System.getenv("SLURM_JOB_NODELIST");
        // Slurm names the node on which it has started a script or a shell.
        if (placement.allocation.tasks().size() == 1
                && placement.hosts.slots().isEmpty()
                && node != null
                && System.getenv("SLURMD_NODENAME") == null
                && !(Mpi.processorName() + ".").startsWith(node + ".")) {
            System.err.println(
                    "jbtl: the job runs on this machine, and not on Slurm's node. For that, give --host " + node + ".");
        }
    }

    public static boolean binds(LaunchLine line) {
        String bind = line.last(LaunchOption.BIND);
        if (bind != null && !bind.equalsIgnoreCase("cores") && !bind.equalsIgnoreCase("none")) {
            throw line.usage("--bind takes cores or none, not '" + bind + "'.");
        }
        return !"none".equalsIgnoreCase(bind != null ? bind : line.last(LaunchOption.BIND_TO));
    }
}
