package io.jbtl.cli.cluster;

import io.jbtl.cli.Main;
import io.jbtl.cli.UsageException;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import io.jbtl.cli.options.Placement;
import io.jbtl.cli.options.RanksPerJvm;
import io.jbtl.cli.program.JvmFlags;
import io.jbtl.cli.threads.SharedJvm;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A job for another launcher: where its processes go, and the {@code jbtl rank} that each is. */
final class ClusterJob {
    /** The scripts name themselves in this property. */
    static final String COMMAND_PROPERTY = "jbtl.command";

    final LaunchLine line;
    final List<Placement> placements;
    final int ranks;
    final int ranksPerJvm;

    ClusterJob(LaunchLine line, List<Placement> placements) {
        this.line = line;
        this.placements = placements;
        ranks = placements.stream().mapToInt(Placement::ranks).sum();
        int asked = Math.max(1, RanksPerJvm.read(line));
        // Every process but the last gets the same number of ranks, so that must divide those of each machine but the
        // last.
        int divisor = asked == 1
                ? 1
                : runsOf(machinesOfRanks(true)).reversed().stream()
                        // Slurm gives the last process as many CPUs as the others.
                        .skip(placements.getFirst().allocation.tasks().isEmpty() ? 1 : 0)
                        .map(run -> BigInteger.valueOf(run.getValue()))
                        .reduce(BigInteger.ZERO, BigInteger::gcd)
                        .intValue();
        ranksPerJvm = Math.min(asked == RanksPerJvm.ALL && divisor > 0 ? divisor : asked, ranks);
        if (divisor % ranksPerJvm != 0) {
            throw new UsageException("the ranks of a JVM are neighbours on one machine, and with these places "
                    + ranksPerJvm + " cannot be. Give --ranks-per-jvm a divisor of " + divisor + ", or all.");
        } else if (ranksPerJvm > 1) {
            refuse("a launcher that counts JVMs and not ranks", LaunchOption.OUTPUT_FILE, LaunchOption.STDIN);
            refuseUnknownPlacement("A launcher that counts JVMs and not ranks");
        }
    }

    private List<String> machinesOfRanks(boolean inBlocks) {
        return placements.stream()
                .flatMap(placement -> placement.machines(inBlocks).stream())
                .toList();
    }

    /** Returns each process's machine. */
    List<String> machines() {
        List<String> ofRanks = machinesOfRanks(ranksPerJvm > 1);
        return IntStream.range(0, processes())
                .mapToObj(process -> ofRanks.get(process * ranksPerJvm))
                .toList();
    }

    int processes() {
        return Math.ceilDiv(ranks, ranksPerJvm);
    }

    /** Returns each run of equal names, with its length. */
    static List<Map.Entry<String, Integer>> runsOf(List<String> names) {
        List<Map.Entry<String, Integer>> runs = new ArrayList<>();
        for (String name : names) {
            boolean goesOn = !runs.isEmpty() && runs.getLast().getKey().equals(name);
            runs.add(Map.entry(name, goesOn ? runs.removeLast().getValue() + 1 : 1));
        }
        return runs;
    }

    /** Writes names as in {@code a:2,b:1}. */
    static String withCounts(List<String> names) {
        return String.join(
                ",",
                runsOf(names).stream()
                        .map(run -> run.getKey() + ":" + run.getValue())
                        .toList());
    }

    void refuse(String launcher, LaunchOption... options) {
        for (LaunchOption option : options) {
            if (line.has(option)) {
                throw line.usage(option.names().getFirst() + " cannot be passed on to " + launcher
                        + ". Start that yourself, with jbtl rank.");
            }
        }
    }

    void refuseUnknownPlacement(String launcher) {
        for (String option : placements.getFirst().unknown) {
            throw line.usage(launcher + " cannot honour " + option
                    + ". Start Open MPI's mpirun with jbtl rank, or leave it out.");
        }
    }

    /** Returns the command of each process. With several programs it has them all, and the process picks its own. */
    List<String> rankCommand() {
        List<String> words = new ArrayList<>();
        if (ranksPerJvm > 1) {
            words.addAll(
                    List.of("--ranks-per-jvm", Integer.toString(ranksPerJvm), "-D" + SharedJvm.RANKS + "=" + ranks));
        }
        for (LaunchLine program : line.programs()) {
            if (!program.equals(line)) {
                words.add(":");
            }
            addProgram(program, words);
        }
        if (words.contains(":")) {
            String colon = "::";
            while (words.contains(colon)) {
                colon += ":";
            }
            String standIn = colon;
            words.replaceAll(word -> word.equals(":") ? standIn : word);
            words.addFirst("--colon=" + colon);
        }
        words.addFirst("rank");
        String script = System.getProperty(COMMAND_PROPERTY);
        words.addAll(
                0,
                script != null
                        ? List.of(script)
                        : List.of(
                                JvmFlags.java(),
                                JvmFlags.MODULES.getFirst(),
                                "-cp",
                                System.getProperty("java.class.path"),
                                Main.class.getName()));
        return words;
    }

    private void addProgram(LaunchLine program, List<String> words) {
        if (line.programs().size() > 1) {
            words.addAll(List.of("-n", String.valueOf(program.last(LaunchOption.RANKS))));
        }
        if (program.has(LaunchOption.MPJRUN) && !program.has(LaunchOption.API) && !program.has(LaunchOption.MPJ)) {
            words.addAll(List.of("--api", "mpijava"));
        }
        for (LaunchLine.Given given : program.given()) {
            switch (given.option()) {
                case JAR, CLASS, RANKS_PER_JVM -> {}
                case CLASS_PATH ->
                    words.addAll(
                            List.of("-cp", given.values().getFirst() + (program.has(LaunchOption.MPJRUN) ? ":." : "")));
                default -> {
                    if (!given.option().isOfJob()) {
                        words.add(given.name());
                        words.addAll(given.values());
                    }
                }
            }
        }
        if (program.has(LaunchOption.JAR)) {
            words.add("-jar");
        }
        words.add(program.main());
        words.addAll(program.arguments());
    }
}
