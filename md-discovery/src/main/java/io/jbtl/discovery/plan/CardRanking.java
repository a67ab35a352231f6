package io.jbtl.discovery.plan;

import io.jbtl.discovery.inventory.Placement;
import io.jbtl.discovery.params.BtlFlag;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/**
 * Puts a rank's cards in order. The parameters come first, then bandwidth, then nearness to the rank's processors. Ranks
 * take turns at adapters that are equal in all of these.
 */
final class CardRanking {
    /** What the parameters and UCT say of a card. Less is better in each part. */
    private record Merit(int exclusivity, int latency, int bandwidth, int domainRank, int deviceRank, long speed) {
        static final Comparator<Merit> BEST_FIRST = Comparator.comparingInt(Merit::exclusivity)
                .thenComparingInt(Merit::latency)
                .thenComparingInt(Merit::bandwidth)
                .thenComparingInt(Merit::domainRank)
                .thenComparingInt(Merit::deviceRank)
                .thenComparingLong(Merit::speed);
    }

    private record Port(ModulePlan module, TlPlan.Device device, Merit merit) {
        CardPlan plan(int node, String reason) {
            return new CardPlan(module.name(), module.am().name(), device.name(), node, reason);
        }
    }

    private final Placement placement;
    private final List<Port> adapters = new ArrayList<>();
    private final List<CardPlan> interfaces = new ArrayList<>();

    CardRanking(Placement placement) {
        this.placement = placement;
    }

    /** Adds a module's cards. Modules come best first. The ranks are places in the user's lists of domains and devices. */
    void add(ModulePlan module, int domainRank, ToIntFunction<String> deviceRank) {
        ModulePlan.Ranking ranking = module.ranking();
        List<TlPlan.Device> devices = module.am().devices();
        for (TlPlan.Device device : devices) {
            var merit = new Merit(
                    -ranking.exclusivity(),
                    ranking.latency(),
                    -ranking.bandwidth(),
                    domainRank,
                    deviceRank.applyAsInt(device.name()),
                    -device.iface().bytesPerSecond());
            Port port = new Port(module, device, merit);
            if (module.md().isVerbs()) {
                adapters.add(port);
            } else if (module.md().isTcp()
                    && (devices.size() == 1 || !device.name().equals("lo"))) {
                interfaces.add(port.plan(Placement.NO_NODE, "messages take the first interface that reaches a peer"));
            }
        }
    }

    List<CardPlan> bestFirst() {
        List<CardPlan> cards = new ArrayList<>();
        if (adapters.size() == 1) {
            cards.add(adapters.getFirst()
                    .plan(placement.nodeOf(adapters.getFirst().module().name()), "the only adapter"));
        } else if (adapters.stream()
                .anyMatch(port -> needsOwnAtomics(port.module().rdma()))) {
            adapters.forEach(port -> cards.add(
                    port.plan(Placement.NO_NODE, "all ranks keep this order, since atomics must meet in one adapter")));
        } else {
            Map<Merit, List<Port>> equals = new TreeMap<>(Merit.BEST_FIRST);
            adapters.forEach(port ->
                    equals.computeIfAbsent(port.merit(), _ -> new ArrayList<>()).add(port));
            equals.values().forEach(ports -> cards.addAll(nearFirst(ports)));
        }
        cards.addAll(interfaces);
        return List.copyOf(cards);
    }

    private static boolean needsOwnAtomics(RdmaPlan rdma) {
        return rdma.has(BtlFlag.ATOMICS) && !rdma.has(BtlFlag.ATOMIC_AM);
    }

    private List<CardPlan> nearFirst(List<Port> ports) {
        Map<Boolean, List<Port>> byNearness = ports.stream()
                .collect(Collectors.partitioningBy(
                        port -> !placement.processorsOn(nodeOf(port)).isEmpty()));
        List<CardPlan> cards = new ArrayList<>();
        for (boolean near : List.of(true, false)) {
            List<Port> alike = new ArrayList<>(Objects.requireNonNull(byNearness.get(near)));
            Collections.rotate(alike, -turn(alike.size()));
            for (Port port : alike) {
                int node = nodeOf(port);
                String where = node == Placement.NO_NODE
                        ? "its NUMA node is unknown"
                        : "on NUMA node " + node + (near ? ", where this process runs" : ", far from this process");
                cards.add(port.plan(
                        node, where + (alike.size() > 1 ? "; ranks take turns at " + alike.size() + " like it" : "")));
            }
        }
        return cards;
    }

    private int nodeOf(Port port) {
        return placement.nodeOf(port.module().name());
    }

    /**
     * Returns the sum of the rank's digits in the base {@code cards}. The rank itself would give every rank of a socket or
     * a machine the same card where a launcher deals ranks out to those in turn.
     */
    private int turn(int cards) {
        int sum = 0;
        for (int rest = placement.rank(); rest > 0 && cards > 1; rest /= cards) {
            sum += rest % cards;
        }
        return sum;
    }
}
