package io.jbtl.cli.options;

import io.jbtl.cli.UsageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntSupplier;

/**
 * How many ranks a launch line asks for, and on which machines, by the rules of Open MPI 5's {@code mpirun}. It knows the rules for slots, for going
 * round the machines, and for a number on each. Any other placement option is listed in {@link #unknown}.
 */
public final class Placement {
    public static final int MAX_RANKS = 1 << 16;

    public final HostList hosts;
    public final Allocation allocation;

    /** The options, each with its value, that only {@code mpirun} can honour. */
    public final List<String> unknown = new ArrayList<>();

    private final LaunchLine line;
    private final List<LaunchLine> programs;
    private final IntSupplier cores;
    private int perNode;
    private boolean byNode;
    private boolean mayOversubscribe;
    private boolean mustFit;
    private boolean needsMpirun;

    /**
     * @param programs those whose ranks share these machines. The first has the options
     * @param cores stands in for the cores of each machine
     */
    private Placement(List<LaunchLine> programs, Allocation allocation, IntSupplier cores) {
        this.programs = programs;
        this.allocation = allocation;
        this.cores = cores;
        line = programs.getFirst();
        hosts = HostList.of(line);
        perNode = line.has(LaunchOption.PER_NODE)
                ? line.number(LaunchOption.PER_NODE, "the ranks on each machine", 1, MAX_RANKS)
                : 0;
        mayOversubscribe = line.has(LaunchOption.OVERSUBSCRIBE);
        mustFit = line.has(LaunchOption.NO_OVERSUBSCRIBE);
        for (LaunchLine.Given given : line.given()) {
            LaunchOption option = given.option();
            needsMpirun |= option == LaunchOption.RANK_FILE;
            if (option == LaunchOption.RANK_FILE
                    || option == LaunchOption.OTHER_PLACEMENT
                    || (option == LaunchOption.MAP_BY
                            && !readPolicy(given.values().getFirst().toLowerCase(Locale.ROOT)))) {
                unknown.add(given.name() + " " + given.values().getFirst());
            }
        }
    }

    /** Returns one placement for the whole job or, if each of its programs names its own machines, one for each. */
    public static List<Placement> of(LaunchLine line, Allocation allocation, IntSupplier cores) {
        List<Placement> ofEach = new ArrayList<>();
        for (LaunchLine program : line.programs()) {
            if ((program.namesMachines() || program.has(LaunchOption.PER_NODE)) && !program.equals(line)) {
                ofEach.add(new Placement(List.of(program), allocation, cores));
            }
        }
        if (ofEach.isEmpty()) {
            return List.of(new Placement(line.programs(), allocation, cores));
        }
        ofEach.addFirst(new Placement(List.of(line), allocation, cores));
        if (ofEach.size() < line.programs().size()
                || ofEach.stream().anyMatch(each -> each.hosts.slots().isEmpty())) {
            throw line.usage(
                    "name the machines, and -N, before the first program only, or name machines before every program.");
        }
        return ofEach;
    }

    /** Returns whether all of a value of {@code --map-by} is known here. */
    private boolean readPolicy(String value) {
        mayOversubscribe |= value.contains(":oversubscribe");
        mustFit |= value.contains(":nooversubscribe");
        String policy = value.replaceAll(":(no)?oversubscribe", "");
        byNode = policy.matches("node(:.*)?");
        if (policy.matches("ppr:[1-9]\\d{0,3}:node(:.*)?")) {
            perNode = Integer.parseInt(policy.split(":", -1)[1]);
        } else {
            // These decide the number of ranks, or their machines.
            needsMpirun |= policy.startsWith("rankfile")
                    || policy.startsWith("seq")
                    || ((policy.startsWith("ppr") || policy.contains("pe=")) && !line.has(LaunchOption.RANKS));
        }
        return policy.matches("|slot|core|node|ppr:[1-9]\\d{0,3}:node");
    }

    /** Returns whether this command can run the ranks itself. */
    public boolean isLocal() throws IOException {
        return !needsMpirun && (hosts.slots().isEmpty() ? allocation.tasks().size() <= 1 : hosts.isOnlyThisMachine());
    }

    /** Returns whether some option matters so much that the job cannot run without it. */
    public boolean needsMpirun() {
        return needsMpirun;
    }

    /** Returns the ranks on each machine, or 0 if the line leaves that to the slots. */
    public int perNode() {
        return perNode;
    }

    /** Returns whether the ranks go round the machines. As under MPJ Express, they do if they {@link #outnumbersNames}. */
    public boolean goesRound() {
        return byNode || outnumbersNames();
    }

    /** Returns whether there are more ranks than machines that were only named, with nothing to say how many each takes. */
    public boolean outnumbersNames() {
        return perNode == 0
                && !hosts.countsSlots()
                && !countsCores()
                && !hosts.slots().isEmpty()
                && ranks() > slotCount();
    }

    /** Returns whether each slot gets one rank, in their order. */
    public boolean fillsSlots() {
        return perNode == 0 && !byNode && ranks() == slotCount();
    }

    /** Returns whether the slots of some machine are its cores. */
    public boolean countsCores() {
        return hosts.slots().containsValue(HostList.CORES);
    }

    /** Without a list of machines, the nodes of the allocation get numbers for names, or this machine stands alone. */
    private Map<String, Integer> slots() {
        Map<String, Integer> slots = new LinkedHashMap<>(hosts.slots());
        for (int node = 0;
                hosts.slots().isEmpty() && node < Math.max(1, allocation.tasks().size());
                node++) {
            slots.put(
                    Integer.toString(node),
                    allocation.tasks().isEmpty()
                            ? HostList.CORES
                            : allocation.tasks().get(node));
        }
        slots.replaceAll((_, count) -> count == HostList.CORES ? cores.getAsInt() : count);
        return slots;
    }

    private long slotCount() {
        return slots().values().stream().mapToLong(count -> count).sum();
    }

    /** Returns the number of ranks. */
    public int ranks() {
        long ranks = 0;
        if (line.has(LaunchOption.RANKS)
                || programs.size() > 1
                || line.programs().size() > 1) {
            for (LaunchLine program : programs) {
                ranks += program.ranks();
            }
        } else if (perNode > 0) {
            ranks = (long) perNode * slots().size();
        } else if (needsMpirun
                || !hosts.slots().isEmpty()
                || !allocation.tasks().isEmpty()) {
            ranks = slotCount();
        } else {
            ranks = line.has(LaunchOption.MPJRUN) ? 1 : line.ranks();
        }
        if (ranks > MAX_RANKS) {
            throw new UsageException("the line asks for " + ranks + " ranks, and the limit is " + MAX_RANKS + ".");
        } else if (perNode > 0 && ranks > (long) perNode * slots().size()) {
            throw new UsageException(
                    ranks + " ranks do not fit on " + slots().size() + " machines with " + perNode + " on each.");
        } else if (mustFit && ranks > slotCount()) {
            throw tooFewSlots(ranks);
        }
        return (int) ranks;
    }

    private UsageException tooFewSlots(long ranks) {
        return new UsageException("the machines have too few slots for " + ranks
                + " ranks placed so. Give more slots, or --oversubscribe.");
    }

    /** Returns each rank's machine. With {@code inBlocks}, the ranks of a machine are neighbours unless the user has asked for something else. */
    public List<String> machines(boolean inBlocks) {
        int ranks = ranks();
        Map<String, Integer> slots = slots();
        long extra = Math.max(0, ranks - slotCount());
        boolean round = inBlocks ? byNode : goesRound();
        List<String> machines = new ArrayList<>();
        for (int turn = 0; round && machines.size() < ranks; turn++) {
            for (Map.Entry<String, Integer> host : slots.entrySet()) {
                if (machines.size() < ranks && (extra > 0 || turn < host.getValue())) {
                    machines.add(host.getKey());
                }
            }
        }
        int index = 0;
        for (Map.Entry<String, Integer> host : slots.entrySet()) {
            long share = perNode > 0 ? perNode : host.getValue() + Math.ceilDiv(extra - index++, slots.size());
            int count = (int) Math.min(share, ranks - machines.size());
            machines.addAll(Collections.nCopies(count, host.getKey()));
            if ((extra > 0 || count > host.getValue()) && hosts.countsSlots() && !mayOversubscribe) {
                throw tooFewSlots(ranks);
            }
        }
        hosts.checkLimits(machines);
        return machines;
    }
}
