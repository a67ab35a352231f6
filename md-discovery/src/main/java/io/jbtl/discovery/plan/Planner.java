package io.jbtl.discovery.plan;

import static java.util.Comparator.comparingInt;

import io.jbtl.discovery.inventory.Inventory;
import io.jbtl.discovery.inventory.Placement;
import io.jbtl.discovery.inventory.SharedMemoryRoom;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.inventory.UctResources;
import io.jbtl.discovery.params.UctParams;
import io.jbtl.params.Assignment;
import io.jbtl.params.NameList;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.params.Setting;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides from an inventory and the parameters what to build. It calls no native code, and its one effect is to
 * register each domain's parameters in the {@link Params}. Any thread may call it.
 */
public final class Planner {
    /** Names that this machine may lack, but that others of its cluster are likely to have. */
    private static final List<String> COMMON_NAMES =
            List.of("mlx5_0", "mlx5_0:1", "dc_mlx5", "rc_mlx5", "rc_verbs", "ud_mlx5", "ud_verbs", "srd");

    private final UctResources resources;
    private final Params params;
    private final boolean oneMachine;
    private final boolean tcpIsNamed;
    private final NameList memoryDomains;
    private final Param<NameList> connectionDomains;
    private final List<MdCandidate> candidates;

    private Planner(UctResources resources, Params params, boolean oneMachine) {
        this.resources = resources;
        this.params = params;
        this.oneMachine = oneMachine;
        this.memoryDomains = params.get(UctParams.MEMORY_DOMAINS);
        this.tcpIsNamed = resources.domainNames().contains("tcp") && TcpExposure.isNamed(params);
        this.connectionDomains = tcpIsNamed
                ? UctParams.CONNECTION_DOMAINS.withDefault(
                        NameList.parse("tcp," + UctParams.CONNECTION_DOMAINS.defaultText()), "tcp is named")
                : UctParams.CONNECTION_DOMAINS;
        this.candidates = resources.domainNames().stream()
                .map(name -> new MdCandidate(name, resources, params, oneMachine, tcpIsNamed))
                .toList();
    }

    /** A plan on which no job can run is still returned, to be explained; see {@link Plan#problem}. */
    public static Plan plan(Inventory inventory, Params params, boolean oneMachine) {
        return plan(new UctResources.Recorded(inventory, Placement.UNKNOWN), params, oneMachine);
    }

    public static Plan plan(UctResources resources, Params params, boolean oneMachine) {
        return new Planner(resources, params, oneMachine).plan(resources instanceof UctResources.Recorded);
    }

    /** Plans once, for ranks that share a process. The result gives each its plan, which differs only in the order of the cards. */
    public static Function<Placement, Plan> planForProcess(UctResources resources, Params params, boolean oneMachine) {
        var planner = new Planner(resources, params, oneMachine);
        Plan plan = planner.plan(false);
        return placement -> new Plan(
                plan.modules(),
                planner.cardsOf(plan.modules(), placement),
                plan.lanes(),
                plan.connections(),
                plan.options(),
                plan.verdicts(),
                plan.carriesMessages());
    }

    private Plan plan(boolean listEveryTl) {
        String leftOut = ParamCitation.leftOutBy(params, UctParams.MEMORY_DOMAINS);
        for (MdCandidate candidate : candidates) {
            if (!isSelf(candidate) && !memoryDomains.includes(candidate.name())) {
                candidate.reject(leftOut);
            } else if (!candidate.name().equals("posix")) {
                candidate.tryData();
            }
        }
        for (MdCandidate candidate : candidates) {
            if (candidate.name().equals("posix") && memoryDomains.includes("posix")) {
                tryPosix(candidate);
            }
        }
        addCarrier();
        boolean leftToNio = !oneMachine
                && !tcpIsNamed
                && memoryDomains.includes("tcp")
                && candidates.stream().anyMatch(each -> isTcp(each) && each.admitsTransport("tcp"));
        if (leftToNio) {
            // It has been planned all the same, so that its parameters are checked and listed.
            candidates.stream().filter(Planner::isTcp).forEach(tcp -> tcp.reject(TcpExposure.NOT_NAMED));
        }
        if (!oneMachine && !tcpIsNamed) {
            TcpExposure.warnOfUnusedValues(params);
        }
        List<Plan.Connection> connections =
                candidates.stream().anyMatch(MdCandidate::needsConnection) ? chooseConnections() : List.of();
        warnOfNearMisses();
        TcpExposure.warnIfExposed(
                params, candidates.stream().filter(Planner::isTcp).flatMap(MdCandidate::transportsInUse));
        if (!oneMachine) {
            candidates.stream()
                    .filter(candidate -> memoryDomains.includes(candidate.name()))
                    .flatMap(candidate -> candidate.adapterFailure().stream())
                    .forEach(params::warn);
        }
        List<ModulePlan> modules = modules().sorted(bestFirst()).toList();
        List<CardPlan> cards = cardsOf(modules, resources.placement());
        return new Plan(
                modules,
                cards,
                candidates.stream()
                        .sorted(comparingInt(candidate -> memoryDomains.rankOf(candidate.name())))
                        .flatMap(candidate -> Stream.ofNullable(candidate.lane()))
                        .toList(),
                connections,
                new Plan.Options(
                        params.get(UctParams.ERR_MODE) == UctParams.ErrMode.PEER,
                        params.get(UctParams.PEER_TIMEOUT),
                        params.get(UctParams.CONNECTION_RETRY_TIMEOUT),
                        params.get(UctParams.NUM_CONTEXTS),
                        maxLanes(cards),
                        params.get(UctParams.LANE_TIMEOUT),
                        tcpIsNamed,
                        params.get(connectionDomains)),
                candidates.stream()
                        .map(candidate -> candidate.verdict(listEveryTl))
                        .toList(),
                leftToNio || modules().anyMatch(module -> !module.md().isSelf() || memoryDomains.mentions("self")));
    }

    /**
     * Each lane opens an iface of tens of megabytes on another adapter, in each rank. Ranks take turns at the adapters, so many ranks
     * keep all of them busy without striping. By default a machine's ranks open no more ifaces than if there were one rank for each adapter.
     */
    private int maxLanes(List<CardPlan> cards) {
        int adapters = (int) cards.stream()
                .filter(card -> resources.domain(card.domain()).isVerbs())
                .count();
        int ranks = resources.sharedMemory().localRanks();
        int share = Math.max(1, adapters * adapters / ranks);
        boolean crowded = adapters > 1 && ranks > adapters && share < params.get(UctParams.MAX_LANES);
        return params.get(
                crowded
                        ? UctParams.MAX_LANES.withDefault(share, ranks + " ranks share " + adapters + " adapters")
                        : UctParams.MAX_LANES);
    }

    private List<CardPlan> cardsOf(List<ModulePlan> modules, Placement placement) {
        CardRanking ranking = new CardRanking(placement);
        for (ModulePlan module : modules) {
            for (MdCandidate candidate : candidates) {
                if (candidate.name().equals(module.name())) {
                    ranking.add(module, memoryDomains.rankOf(module.name()), candidate::rankOfDevice);
                }
            }
        }
        return ranking.bestFirst();
    }

    /** If the folder of posix is too small, sysv stands in, which needs no folder. Failing that, the ranks get fewer rings. */
    private void tryPosix(MdCandidate posix) {
        var _ = posix.md();
        SharedMemoryRoom room = resources.sharedMemory();
        long size = Long.highestOneBit(params.get(UctParams.RING_SIZE.in("posix")));
        long wanted = params.get(UctParams.RINGS.in("posix"))
                ? Math.min(room.localRanks() - 1, params.get(UctParams.MAX_RINGS.in("posix")))
                : 0;
        long fitting = room.ringsThatFit(size);
        boolean hasSysv = modules().anyMatch(module -> module.name().equals("sysv"));
        if (fitting >= wanted) {
            posix.tryData();
        } else if (hasSysv || fitting < 0) {
            String why = room.shortage(hasSysv ? wanted : 0, size);
            posix.reject(why);
            params.warn("posix shared memory is not used" + (hasSysv ? ", and sysv stands in: " : ": ") + why);
        } else {
            posix.limitRings((int) fitting, room.folder() + " is small");
            posix.tryData();
            params.warn("fewer peers get a ring, which is slower: " + room.shortage(wanted, size));
        }
    }

    private void warnOfNearMisses() {
        for (Setting setting : params.settings()) {
            Assignment asked = setting.asked();
            if (asked != null && asked.name().matches("btl_uct_(.*_)?(domains|transports|devices)")) {
                Stream<TlInfo> tls = candidates.stream().flatMap(candidate -> candidate.knownTransports().stream());
                Stream<String> names = asked.name().endsWith("domains")
                        ? resources.domainNames().stream()
                        : tls.map(asked.name().endsWith("devices") ? TlInfo::device : TlInfo::name);
                Stream<String> common = COMMON_NAMES.stream()
                        .filter(name -> asked.name().endsWith("transports")
                                ? !name.startsWith("mlx")
                                : name.startsWith("mlx")
                                        && name.contains(":") == asked.name().endsWith("devices"));
                NameList.parse(asked.value())
                        .nearMisses(Stream.concat(names, common).toList())
                        .forEach(miss -> params.warn(asked + ": " + miss));
            }
        }
    }

    /** Whoever names only cma wants to use it, and needs some other domain to exchange keys and flags. */
    private void addCarrier() {
        List<MdCandidate> named = candidates.stream()
                .filter(candidate -> !isSelf(candidate) && memoryDomains.includes(candidate.name()))
                .toList();
        if (memoryDomains.isExclusion() || named.isEmpty() || !named.stream().allMatch(MdCandidate::isRdmaOnly)) {
            return;
        }
        String lanes = named.stream().map(MdCandidate::name).collect(Collectors.joining(" and "));
        List<MdCandidate> others = candidates.stream()
                .filter(candidate -> !isSelf(candidate) && !named.contains(candidate))
                .sorted(comparingInt(candidate -> -MdTuner.defaultExclusivity(candidate.md())))
                .toList();
        for (MdCandidate other : others) {
            if (other.tryCarrier(lanes)) {
                return;
            }
        }
    }

    /** If there is none, rejects the domains that need one. */
    private List<Plan.Connection> chooseConnections() {
        NameList allowed = params.get(connectionDomains);
        List<MdCandidate> tried = candidates.stream()
                .filter(candidate -> !isSelf(candidate) && allowed.includes(candidate.name()))
                .filter(candidate -> tcpIsNamed || !isTcp(candidate))
                .sorted(comparingInt((MdCandidate candidate) -> allowed.rankOf(candidate.name()))
                        .thenComparingInt(candidate -> -MdTuner.defaultExclusivity(candidate.md())))
                .toList();
        List<Plan.Connection> connections = tried.stream()
                .map(MdCandidate::tryConnection)
                .filter(Objects::nonNull)
                .toList();
        if (connections.isEmpty() && !allowed.includes(UctParams.OWN_TCP)) {
            String why = "its TL connects only to endpoints and needs a connection TL, but there is none in "
                    + ParamCitation.cite(params, connectionDomains)
                    + tried.stream()
                            .map(candidate -> "; " + candidate.name() + ": " + candidate.connectionReason())
                            .collect(Collectors.joining());
            candidates.stream().filter(MdCandidate::needsConnection).forEach(candidate -> candidate.reject(why));
        }
        return connections;
    }

    private Stream<ModulePlan> modules() {
        return candidates.stream().flatMap(candidate -> Stream.ofNullable(candidate.module()));
    }

    /** Ends in the name, so that ranks whose UCX lists domains in different orders agree. */
    private Comparator<ModulePlan> bestFirst() {
        return comparingInt((ModulePlan module) -> -module.ranking().exclusivity())
                .thenComparingInt(module -> module.ranking().latency())
                .thenComparingInt(module -> -module.ranking().bandwidth())
                .thenComparingInt(module -> memoryDomains.rankOf(module.name()))
                .thenComparing(ModulePlan::name);
    }

    private static boolean isTcp(MdCandidate candidate) {
        return candidate.name().equals("tcp");
    }

    private static boolean isSelf(MdCandidate candidate) {
        return candidate.name().equals("self");
    }
}
