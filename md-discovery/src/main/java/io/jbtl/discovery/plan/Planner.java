package io.jbtl.discovery.plan;

import static java.util.Comparator.comparingInt;

import io.jbtl.discovery.inventory.Inventory;
import io.jbtl.discovery.inventory.UctResources;
import io.jbtl.discovery.params.UctParams;
import io.jbtl.params.NameList;
import io.jbtl.params.Params;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides from an inventory and the parameters what to build. It calls no native code, and its one effect is to
 * register each domain's parameters in the {@link Params}. Any thread may call it.
 */
public final class Planner {
    private final Params params;
    private final NameList memoryDomains;
    private final List<MdCandidate> candidates;

    private Planner(UctResources resources, Params params, boolean oneMachine) {
        this.params = params;
        this.memoryDomains = params.get(UctParams.MEMORY_DOMAINS);
        this.candidates = resources.domainNames().stream()
                .map(name -> new MdCandidate(name, resources, params, oneMachine))
                .toList();
    }

    /** A plan on which no job can run is still returned, to be explained; see {@link Plan#problem}. */
    public static Plan plan(Inventory inventory, Params params, boolean oneMachine) {
        return plan(new UctResources.Recorded(inventory), params, oneMachine);
    }

    public static Plan plan(UctResources resources, Params params, boolean oneMachine) {
        return new Planner(resources, params, oneMachine).plan(resources instanceof UctResources.Recorded);
    }

    private Plan plan(boolean listEveryTl) {
        String leftOut = ParamCitation.leftOutBy(params, UctParams.MEMORY_DOMAINS);
        for (MdCandidate candidate : candidates) {
            if (isSelf(candidate) || memoryDomains.includes(candidate.name())) {
                candidate.tryData();
            } else {
                candidate.reject(leftOut);
            }
        }
        addCarrier();
        List<Plan.Connection> connections =
                candidates.stream().anyMatch(MdCandidate::needsConnection) ? chooseConnections() : List.of();
        return new Plan(
                modules().sorted(bestFirst()).toList(),
                candidates.stream()
                        .sorted(comparingInt(candidate -> memoryDomains.rankOf(candidate.name())))
                        .flatMap(candidate -> Stream.ofNullable(candidate.lane()))
                        .toList(),
                connections,
                new Plan.Options(
                        params.get(UctParams.ERR_MODE) == UctParams.ErrMode.PEER,
                        params.get(UctParams.PEER_TIMEOUT),
                        params.get(UctParams.CONNECTION_RETRY_TIMEOUT),
                        params.get(UctParams.NUM_CONTEXTS)),
                candidates.stream()
                        .map(candidate -> candidate.verdict(listEveryTl))
                        .toList(),
                modules().anyMatch(module -> !module.md().isSelf() || memoryDomains.mentions("self")));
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
        NameList allowed = params.get(UctParams.CONNECTION_DOMAINS);
        List<MdCandidate> tried = candidates.stream()
                .filter(candidate -> !isSelf(candidate) && allowed.includes(candidate.name()))
                .sorted(comparingInt((MdCandidate candidate) -> allowed.rankOf(candidate.name()))
                        .thenComparingInt(candidate -> -MdTuner.defaultExclusivity(candidate.md())))
                .toList();
        List<Plan.Connection> connections = tried.stream()
                .map(MdCandidate::tryConnection)
                .filter(Objects::nonNull)
                .toList();
        if (connections.isEmpty()) {
            String why = "its TL connects only to endpoints and needs a connection TL, but there is none in "
                    + ParamCitation.cite(params, UctParams.CONNECTION_DOMAINS)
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

    private static boolean isSelf(MdCandidate candidate) {
        return candidate.name().equals("self");
    }
}
