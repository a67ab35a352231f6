package io.jbtl.discovery;

import static java.util.Comparator.comparingInt;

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
    private final List<Candidate> candidates;

    private Planner(Hardware hardware, Params params, boolean oneMachine) {
        this.params = params;
        this.memoryDomains = params.get(UctParams.MEMORY_DOMAINS);
        this.candidates = hardware.domainNames().stream()
                .map(name -> new Candidate(name, hardware, params, oneMachine))
                .toList();
    }

    /** A plan on which no job can run is still returned, to be explained; see {@link Plan#problem}. */
    public static Plan plan(Inventory inventory, Params params, boolean oneMachine) {
        return plan(new Hardware.Recorded(inventory), params, oneMachine);
    }

    static Plan plan(Hardware hardware, Params params, boolean oneMachine) {
        return new Planner(hardware, params, oneMachine).plan(hardware instanceof Hardware.Recorded);
    }

    private Plan plan(boolean listEveryTl) {
        String leftOut = Reasons.leftOutBy(params, UctParams.MEMORY_DOMAINS);
        for (Candidate candidate : candidates) {
            if (isSelf(candidate) || memoryDomains.includes(candidate.name())) {
                candidate.tryData();
            } else {
                candidate.reject(leftOut);
            }
        }
        addCarrier();
        List<Plan.Connection> connections =
                candidates.stream().anyMatch(Candidate::needsConnection) ? chooseConnections() : List.of();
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
        List<Candidate> named = candidates.stream()
                .filter(candidate -> !isSelf(candidate) && memoryDomains.includes(candidate.name()))
                .toList();
        if (memoryDomains.isExclusion() || named.isEmpty() || !named.stream().allMatch(Candidate::isRdmaOnly)) {
            return;
        }
        String lanes = named.stream().map(Candidate::name).collect(Collectors.joining(" and "));
        List<Candidate> others = candidates.stream()
                .filter(candidate -> !isSelf(candidate) && !named.contains(candidate))
                .sorted(comparingInt(candidate -> -DomainTuner.defaultExclusivity(candidate.md())))
                .toList();
        for (Candidate other : others) {
            if (other.tryCarrier(lanes)) {
                return;
            }
        }
    }

    /** If there is none, rejects the domains that need one. */
    private List<Plan.Connection> chooseConnections() {
        NameList allowed = params.get(UctParams.CONNECTION_DOMAINS);
        List<Candidate> tried = candidates.stream()
                .filter(candidate -> !isSelf(candidate) && allowed.includes(candidate.name()))
                .sorted(comparingInt((Candidate candidate) -> allowed.rankOf(candidate.name()))
                        .thenComparingInt(candidate -> -DomainTuner.defaultExclusivity(candidate.md())))
                .toList();
        List<Plan.Connection> connections = tried.stream()
                .map(Candidate::tryConnection)
                .filter(Objects::nonNull)
                .toList();
        if (connections.isEmpty()) {
            String why = "its TL connects only to endpoints and needs a connection TL, but there is none in "
                    + Reasons.cite(params, UctParams.CONNECTION_DOMAINS)
                    + tried.stream()
                            .map(candidate -> "; " + candidate.name() + ": " + candidate.connectionReason())
                            .collect(Collectors.joining());
            candidates.stream().filter(Candidate::needsConnection).forEach(candidate -> candidate.reject(why));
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

    private static boolean isSelf(Candidate candidate) {
        return candidate.name().equals("self");
    }
}
