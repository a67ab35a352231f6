package io.jbtl.cli.program;

import io.jbtl.cli.aot.AotCache;
import io.jbtl.cli.aot.JobShape;
import io.jbtl.cli.api.ClassPath;
import io.jbtl.cli.api.Installation;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.rank.RankMain;
import io.jbtl.cli.threads.SharedJvm;
import io.jbtl.params.Params;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How to start the JVM of a rank, whichever launcher asked for it.
 *
 * @param environment is added to the launcher's
 * @param api never {@code AUTO}
 */
public record RankJvm(List<String> command, Map<String, String> environment, MpiApi api) {
    private static final String MPJ_CONF = "mpjexpress.conf";

    /**
     * Saves the parameters in {@code folder}.
     *
     * @param ranks how many the job has
     * @param localRanks how many of them share this machine
     * @param ranksPerJvm how many share a JVM
     * @param property the name under which {@link RankMain} learns of the folder, which tells it whose that is
     */
    public static RankJvm prepare(
            Program program,
            ResolvedProgram resolved,
            int ranks,
            int localRanks,
            int ranksPerJvm,
            Path folder,
            String property)
            throws IOException, InterruptedException {
        Path params = folder.resolve("params");
        program.params().save(params);
        Installation installation = resolved.installation();
        MpiApi api = resolved.api();

        var flags = new JvmFlags(program);
        List<String> command = new ArrayList<>(List.of(JvmFlags.java()));
        command.addAll(flags.basic(localRanks, ranksPerJvm));
        long sharedHeap = ranksPerJvm == 1 ? 0 : flags.sharedHeap(ranksPerJvm);
        command.add(JvmFlags.compileCommands(folder));
        // A cache does not go with a debugger's agent.
        if (flags.allowsCache() && program.diagnostics().debuggedRank() < 0) {
            command.addAll(AotCache.flagsForRanks(
                    installation, api, JobShape.of(ranks, ranksPerJvm), sharedHeap > JvmFlags.MOST_COMPRESSED_HEAP));
        }
        command.add("-D" + property + "=" + folder);
        command.add("-D" + Params.SAVED_PROPERTY + "=" + params);
        command.add("-D" + RankMain.API + "=" + api.name());
        if (api == MpiApi.MPJ_EXPRESS || (api == MpiApi.MPIJAVA && !program.plainArgs())) {
            command.add("-D" + RankMain.LAUNCHER_ARGS + "=3");
        }
        if (api == MpiApi.MPIJAVA && resolved.mayDropSends()) {
            command.add("-Djbtl.mpijava.copyIsend=true");
        }
        command.addAll(program.diagnostics().jvmOptions());
        command.addAll(program.jvmOptions());
        if (ranksPerJvm > 1) {
            // It follows the user's own -Xmx, which is meant for one rank.
            command.add("-Xmx" + sharedHeap);
            command.add("-D" + SharedJvm.RANKS_PER_JVM + "=" + ranksPerJvm);
        }

        Set<String> classPath = new LinkedHashSet<>(installation.classPath(api, resolved.classPath()));
        command.addAll(
                List.of("-cp", ClassPath.join(List.copyOf(classPath)), RankMain.class.getName(), resolved.mainClass()));
        command.addAll(program.arguments());

        Map<String, String> environment = new HashMap<>(program.environment());
        if (api == MpiApi.MPJ_EXPRESS && !hasMpjHome(environment)) {
            Files.writeString(Files.createDirectories(folder.resolve("conf")).resolve(MPJ_CONF), "");
            environment.put("MPJ_HOME", folder.toString());
        }
        return new RankJvm(command, environment, api);
    }

    /** Returns the same for the program that has this number in its job, from 0. */
    public RankJvm ofProgram(int number) {
        return number == 0 ? this : new RankJvm(commandWith(List.of("-Djbtl.mpi.appnum=" + number)), environment, api);
    }

    /** Returns the command with further options for one rank's JVM. */
    public List<String> commandWith(List<String> options) {
        List<String> all = new ArrayList<>(command);
        all.addAll(1, options);
        return all;
    }

    /** Without its configuration file, which may be empty, MPJ Express's {@code MPI.Init} prints a stack trace. */
    private static boolean hasMpjHome(Map<String, String> exported) {
        String home = exported.getOrDefault("MPJ_HOME", System.getenv("MPJ_HOME"));
        return home != null && Files.isReadable(Path.of(home, "conf", MPJ_CONF));
    }
}
