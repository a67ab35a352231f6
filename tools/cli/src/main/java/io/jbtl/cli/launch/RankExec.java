package io.jbtl.cli.launch;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.cli.UsageException;
import io.jbtl.cli.diagnosis.Diagnostics;
import io.jbtl.cli.diagnosis.RankTimeout;
import io.jbtl.cli.options.Allocation;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.Placement;
import io.jbtl.cli.options.RanksPerJvm;
import io.jbtl.cli.program.Program;
import io.jbtl.cli.program.ProgramOptions;
import io.jbtl.cli.program.RankJvm;
import io.jbtl.cli.program.ResolvedProgram;
import io.jbtl.cli.rank.RankMain;
import io.jbtl.cli.threads.SharedJvm;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.LaunchVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** {@code jbtl rank}. This process becomes the rank, so that its launcher's signals and binding apply to it. */
final class RankExec {
    private RankExec() {}

    /** Returns only to say that the rank's JVM could not be started. */
    static IOException become(LaunchLine line) throws IOException, InterruptedException {
        var launch = new LaunchVariables(System.getenv());
        boolean alone = launch.isOnItsOwn();
        if (!alone && !hasJoinableLauncher()) {
            refuseUnknownLauncher(launch);
        }
        int perJvm = Math.max(1, RanksPerJvm.read(line));
        if (perJvm == RanksPerJvm.ALL) {
            throw line.usage(
                    "jbtl rank is one process of a job, so --ranks-per-jvm needs the number of ranks that it adds.");
        }
        int process = alone ? 0 : Math.max(0, launch.rank());
        int ranks = perJvm * (launch.size() > 0 ? launch.size() : Placement.MAX_RANKS);
        int number = line.programs().size() == 1 ? 0 : programOf(process, line, launch.size());
        Program program = ProgramOptions.read(line.programs().get(number), ranks);
        Path folder = SessionDirectory.createPrivate(temporaryFolder(), "jbtl-rank-", 1);
        try {
            RankJvm jvm = RankJvm.prepare(
                            program,
                            ResolvedProgram.of(program, folder),
                            ranks,
                            Math.max(1, localProcesses()) * perJvm,
                            perJvm,
                            folder,
                            RankMain.OWN_FOLDER)
                    .ofProgram(number);
            Diagnostics diagnostics = program.diagnostics();
            List<String> own = new ArrayList<>();
            for (int i = 0; i < perJvm; i++) {
                own.addAll(diagnostics.jvmOptionsOf(perJvm * process + i));
            }
            if (perJvm > 1 && LauncherLibc.IS_LINUX) {
                own.add("-D" + SharedJvm.CPUS + "="
                        + CpuBinding.format(CpuBinding.divide(CpuBinding.allowedCpus(), perJvm), ";"));
            }
            if (diagnostics.timeout() != null) {
                own.add("-D" + RankTimeout.PROPERTY + "="
                        + diagnostics.timeout().toMillis());
            }
            Map<String, String> environment = new HashMap<>(jvm.environment());
            // A rank's child must keep its parent's variables, by which its JVM knows it for a child too.
            if (launch.rank() < 0 && !hasJoinableLauncher()) {
                environment.putAll(RankVariables.of(0, 1, 0, 1));
            } else if (!alone) {
                environment.putAll(
                        RankVariables.of(launch.rank(), launch.size(), localNumber(process), localProcesses()));
            }
            return LauncherLibc.exec(jvm.commandWith(own), environment, program.workingDirectory());
        } finally {
            SessionDirectory.delete(folder);
        }
    }

    /** Returns the number of the program that has this process among its ranks. */
    private static int programOf(int process, LaunchLine line, int size) {
        int ranks = line.programs().stream().mapToInt(LaunchLine::ranks).sum();
        if (process >= ranks || (size >= 0 && size != ranks) || RanksPerJvm.read(line) > 1) {
            throw line.usage("the programs have " + ranks
                    + " ranks in all, so the launcher must start that many processes, of one rank each.");
        }
        int number = 0;
        for (int end = line.ranks();
                end <= process;
                end += line.programs().get(number).ranks()) {
            number++;
        }
        return number;
    }

    /** Returns the first of these variables that holds a number. Whoever opens the job reports one that does not. */
    private static int variable(int otherwise, String... names) {
        for (String name : names) {
            try {
                return Integer.parseInt(System.getenv().getOrDefault(name, ""));
            } catch (NumberFormatException _) {
                // The next may.
            }
        }
        return otherwise;
    }

    private static boolean hasJoinableLauncher() {
        return !Collections.disjoint(
                System.getenv().keySet(),
                List.of("PMIX_RANK", "PMI_FD", "PMI_PORT", "JBTL_ROOT", JobDirectory.DIRECTORY_VARIABLE));
    }

    /** Opening would refuse too, but only after the program has been compiled and has started. */
    private static void refuseUnknownLauncher(LaunchVariables launch) {
        try {
            launch.refuseIfOneOfMany();
        } catch (BtlException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    /** Returns each process's machine in a job that meets in a folder, or else nothing. */
    private static List<String> nodesOfFolder() {
        String list = System.getenv().getOrDefault(JobDirectory.NODES_VARIABLE, "");
        int size = System.getenv(JobDirectory.DIRECTORY_VARIABLE) == null ? 0 : variable(0, JobDirectory.SIZE_VARIABLE);
        List<String> nodes =
                list.isEmpty() ? Collections.nCopies(Math.max(0, size), "") : List.of(list.split(" *, *", -1));
        int rank = variable(-1, JobDirectory.RANK_VARIABLE);
        return nodes.size() == size && rank >= 0 && rank < size ? nodes : List.of();
    }

    /** Returns this process's number among those of its machine, or -1 if the launcher's variables do not tell. */
    private static int localNumber(int process) {
        List<String> nodes = nodesOfFolder();
        return nodes.isEmpty()
                ? variable(-1, "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID")
                : Collections.frequency(nodes.subList(0, process), nodes.get(process));
    }

    /** Likewise returns how many processes the machine has. */
    private static int localProcesses() {
        List<String> nodes = nodesOfFolder();
        if (!nodes.isEmpty()) {
            return Collections.frequency(nodes, nodes.get(variable(0, JobDirectory.RANK_VARIABLE)));
        }
        List<Integer> tasks = Allocation.counts(System.getenv().getOrDefault("SLURM_STEP_TASKS_PER_NODE", ""));
        int node = variable(0, "SLURM_NODEID");
        return variable(
                node >= 0 && node < tasks.size() ? tasks.get(node) : -1,
                "OMPI_COMM_WORLD_LOCAL_SIZE",
                "MPI_LOCALNRANKS");
    }

    /** A PMIx launcher removes its own folder however the job ends. */
    private static Path temporaryFolder() {
        String launchers = System.getenv("PMIX_SERVER_TMPDIR");
        return launchers != null && Files.isWritable(Path.of(launchers))
                ? Path.of(launchers).toAbsolutePath()
                : SessionDirectory.temporaryFolder();
    }
}
