package io.jbtl.cli.cluster;

import io.jbtl.cli.launch.LaunchCommand;
import io.jbtl.cli.options.HostList;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import io.jbtl.cli.options.Placement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says a job in the words of each launcher. Open MPI gets the user's own placement options. The others get each process's machine. */
final class Dialect {
    private final ClusterJob job;
    private final LaunchLine line;
    private final List<String> words = new ArrayList<>();

    Dialect(ClusterJob job) {
        this.job = job;
        line = job.line;
    }

    private void add(Object... more) {
        Stream.of(more).map(Object::toString).forEach(words::add);
    }

    /** Returns the arguments of Open MPI's {@code mpirun}. */
    List<String> openMpi() {
        boolean countsRanks = job.ranksPerJvm == 1;
        if (job.placements.stream().anyMatch(placement -> placement.hosts.hasLimits())) {
            // The list that mpirun gets cannot hold them, so they are checked here.
            var _ = job.machines();
        }
        for (LaunchLine.Given given : line.given()) {
            String name =
                    given.name().length() > 2 && !given.name().startsWith("--") ? "-" + given.name() : given.name();
            switch (given.option()) {
                case MPIRUN_FLAG,
                        MPIRUN_VALUE,
                        MPIRUN_PAIR,
                        BIND_TO,
                        TAG_OUTPUT,
                        REPORT_BINDINGS,
                        OUTPUT_FILE,
                        STDIN,
                        HARDWARE_THREADS,
                        OTHER_PLACEMENT -> add(name);
                case RANK_FILE -> add("--rankfile");
                case MAP_BY, OVERSUBSCRIBE, NO_OVERSUBSCRIBE -> {
                    if (!countsRanks) {
                        continue;
                    }
                    add(name);
                }
                default -> {
                    continue;
                }
            }
            words.addAll(given.values());
        }
        if (countsRanks && job.placements.stream().anyMatch(Placement::goesRound) && !line.has(LaunchOption.MAP_BY)) {
            add("--map-by", "node");
        }
        // Unless it is needed, that option makes Open MPI put all ranks on the first machine.
        if (countsRanks
                && job.placements.stream().anyMatch(Placement::outnumbersNames)
                && words.stream().noneMatch(word -> word.matches("(?i).*oversubscribe.*"))) {
            add("--oversubscribe");
        }
        // By default mpirun would give all the ranks of a JVM one core.
        if ((!LaunchCommand.binds(line) || !countsRanks) && !line.has(LaunchOption.BIND_TO)) {
            add("--bind-to", "none");
        }
        Duration grace = line.time(LaunchOption.GRACE);
        if (grace != null) {
            add("--prtemca", "odls_base_sigkill_timeout", Math.ceilDiv(grace.toMillis(), 1000));
        }
        Stream.concat(
                        line.programs().stream()
                                .flatMap(program -> program.all(LaunchOption.EXPORT).stream())
                                .filter(export -> !export.contains("=")),
                        System.getenv().keySet().stream()
                                .filter(name -> name.startsWith("JBTL_MCA_") || name.equals("CLASSPATH"))
                                .sorted())
                .distinct()
                .forEach(name -> add("-x", name));
        if (!countsRanks) {
            words.addAll(
                    0,
                    List.of("-n", Integer.toString(job.processes()), "--host", ClusterJob.withCounts(job.machines())));
            return withRank();
        }
        for (Placement placement : job.placements) {
            boolean isFirst = placement.equals(job.placements.getFirst());
            if (!isFirst) {
                add(":");
            }
            words.addAll(isFirst ? 0 : words.size(), countAndHosts(placement));
            var _ = withRank();
        }
        return words;
    }

    /** Without {@code -n}, only {@code mpirun} can count the ranks if they depend on the other machines' cores. */
    private List<String> countAndHosts(Placement placement) {
        List<String> given = new ArrayList<>();
        if (line.has(LaunchOption.RANKS) || !(placement.countsCores() || placement.needsMpirun())) {
            given.addAll(List.of("-n", Integer.toString(placement.ranks())));
        }
        if (placement.perNode() > 0 && !line.has(LaunchOption.MAP_BY)) {
            given.addAll(List.of("-N", Integer.toString(placement.perNode())));
        }
        if (!placement.hosts.slots().isEmpty()) {
            // Names with no slots take as many ranks as are asked of each.
            int least = placement.hosts.countsSlots() ? 0 : placement.perNode();
            given.add("--host");
            given.add(placement.hosts.slots().entrySet().stream()
                    .map(host -> host.getKey() + ":"
                            + (host.getValue() == HostList.CORES && least == 0
                                    ? "*"
                                    : Math.max(least, host.getValue())))
                    .collect(Collectors.joining(",")));
        }
        return given;
    }

    /** Returns the arguments of Hydra, the {@code mpiexec} of MPICH and Intel MPI. It passes on the whole environment by itself. */
    List<String> hydra() {
        String name = "MPICH's mpiexec";
        job.refuseUnknownPlacement(name);
        job.refuse(name, LaunchOption.STDIN, LaunchOption.GRACE);
        add("-n", job.processes());
        warnOfUnused(name, LaunchOption.REPORT_BINDINGS);
        if (namesMachines()) {
            // Hydra goes round its list, and starts a daemon for each item.
            List<String> machines = machines();
            int period = IntStream.rangeClosed(1, machines.size())
                    .filter(length -> length == machines.size()
                            || (!machines.get(length).equals(machines.get(length - 1))
                                    && machines.subList(length, machines.size())
                                            .equals(machines.subList(0, machines.size() - length))))
                    .findFirst()
                    .orElseThrow();
            add("-hosts", ClusterJob.withCounts(machines.subList(0, period)));
        } else {
            job.refuse(name, LaunchOption.PER_NODE, LaunchOption.MAP_BY);
        }
        if (bindTo() != null) {
            add("-bind-to", String.valueOf(bindTo()));
        }
        if (line.has(LaunchOption.TAG_OUTPUT)) {
            add("-l");
        }
        if (line.has(LaunchOption.OUTPUT_FILE)) {
            String file = line.all(LaunchOption.OUTPUT_FILE).getLast().replace("%", "%%");
            add("-outfile-pattern", file + ".1.%r.out", "-errfile-pattern", file + ".1.%r.err");
        }
        return withRank();
    }

    /** Returns the arguments of {@code srun}, which passes on the whole environment by itself. {@code nodes} names those of the allocation. */
    List<String> srun(String protocol, List<String> nodes) {
        warnOfUnused("srun");
        job.refuseUnknownPlacement("srun");
        job.refuse("srun", LaunchOption.GRACE);
        add("--mpi=" + protocol, "-n", job.processes());
        Placement placement = job.placements.getFirst();
        if (namesMachines()) {
            add("--nodelist=" + String.join(",", machines()), "--distribution=arbitrary");
        } else if (!placement.fillsSlots()
                && nodes.size() == placement.allocation.tasks().size()) {
            add(
                    "--nodelist="
                            + job.machines().stream()
                                    .map(number -> nodes.get(Integer.parseInt(number)))
                                    .collect(Collectors.joining(",")),
                    "--distribution=arbitrary");
        } else if (placement.perNode() > 0 || placement.goesRound()) {
            throw line.usage("scontrol does not list the allocation's nodes, so name them with --host.");
        }
        if (line.has(LaunchOption.OVERSUBSCRIBE)) {
            add("--overcommit");
        }
        if (job.ranksPerJvm > 1) {
            add("--cpus-per-task=" + job.ranksPerJvm);
        }
        if (line.has(LaunchOption.TAG_OUTPUT)) {
            add("--label");
        }
        if (line.has(LaunchOption.OUTPUT_FILE)) {
            String file = line.all(LaunchOption.OUTPUT_FILE).getLast().replace("%", "%%");
            add("--output=" + file + ".1.%t.out", "--error=" + file + ".1.%t.err");
        }
        if (line.has(LaunchOption.STDIN)) {
            add("--input=" + line.last(LaunchOption.STDIN));
        }
        String binding = switch (bindTo()) {
            case null -> "";
            case "none" -> ",none";
            case "core" -> ",cores";
            case "hwthread" -> ",threads";
            case "socket", "package" -> ",sockets";
            case "numa" -> ",ldoms";
            default -> throw line.usage("srun cannot honour --bind-to " + bindTo() + ".");
        };
        if (line.has(LaunchOption.REPORT_BINDINGS) || !binding.isEmpty()) {
            add("--cpu-bind=" + (line.has(LaunchOption.REPORT_BINDINGS) ? "verbose" : "quiet") + binding);
        }
        return withRank();
    }

    /** Returns the value of {@code --bind-to} that the line amounts to, or null if it leaves that to the launcher. */
    private @Nullable String bindTo() {
        return !line.has(LaunchOption.BIND)
                ? line.last(LaunchOption.BIND_TO)
                : LaunchCommand.binds(line) ? "core" : "none";
    }

    /** Names the options that only Open MPI has, and those given here. */
    private void warnOfUnused(String launcher, LaunchOption... more) {
        for (LaunchLine.Given given : line.given()) {
            if (given.option() == LaunchOption.MPIRUN_VALUE
                    || given.option() == LaunchOption.MPIRUN_PAIR
                    || List.of(more).contains(given.option())) {
                System.err.println("jbtl: " + given.name() + " has no effect through " + launcher + ".");
            }
        }
    }

    private boolean namesMachines() {
        return !job.placements.getFirst().hosts.slots().isEmpty();
    }

    private List<String> machines() {
        if (job.placements.stream().anyMatch(placement -> placement.countsCores() && placement.perNode() == 0)) {
            System.err.println(
                    "jbtl: a machine with no slots is taken to have as many cores as this one. Give slots=N if it has not.");
        }
        return job.machines();
    }

    private List<String> withRank() {
        words.addAll(job.rankCommand());
        return words;
    }
}
