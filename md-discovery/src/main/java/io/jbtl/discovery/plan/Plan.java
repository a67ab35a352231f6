package io.jbtl.discovery.plan;

import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.params.UctParams;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What to build on this machine, and why. Immutable.
 *
 * @param modules best first
 * @param cards the network cards of the modules, in this rank's order of preference
 * @param lanes the RDMA-only domains, in order of preference
 * @param connections in order of preference; empty unless a module or a lane needs one
 * @param verdicts one for every memory domain, in UCT's order
 */
public record Plan(
        List<ModulePlan> modules,
        List<CardPlan> cards,
        List<Lane> lanes,
        List<Connection> connections,
        Options options,
        List<MdUsage> verdicts,
        boolean carriesMessages) {
    /** A domain that does one-sided operations beside another's messages. */
    public record Lane(MdInfo md, RdmaPlan rdma) {
        public TlPlan transport() {
            return Objects.requireNonNull(rdma.transport());
        }
    }

    /** A TL that has AM and connects to an iface, and so can wire up others. */
    public record Connection(MdInfo md, TlPlan transport) {}

    /** The parameters that belong to no one domain. {@code detectsFailure} is {@code err_mode=peer}. */
    public record Options(
            boolean detectsFailure,
            Duration peerTimeout,
            Duration connectionRetryTimeout,
            int requestedContexts,
            int maxLanes,
            Duration laneTimeout) {
        /** The number of contexts, from 1 to 64. */
        public int contexts(int cores, int localRanks) {
            return requestedContexts > 0
                    ? requestedContexts
                    : Math.clamp(cores / Math.max(1, localRanks), 1, UctParams.MOST_CONTEXTS);
        }
    }

    /** Why no job can run on this plan, with every domain's reason; empty if one can. */
    public Optional<String> problem() {
        if (carriesMessages) {
            return Optional.empty();
        }
        return Optional.of(verdicts.stream()
                .map(verdict -> "\n  " + verdict.domain() + ": " + verdict.reason())
                .collect(Collectors.joining(
                        "",
                        "no memory domain is left to carry messages; name one of these in btl_uct_memory_domains,"
                                + " or change the parameter that its reason names:",
                        "")));
    }
}
