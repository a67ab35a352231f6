package io.jbtl.btl.uct;

import io.jbtl.btl.uct.control.StandingIfaces;
import io.jbtl.btl.uct.link.AmRecords;
import io.jbtl.btl.uct.modex.UctModexEntry;
import io.jbtl.btl.uct.modex.UctModexEntry.ModuleEntry;
import io.jbtl.btl.uct.modex.UctModexEntry.Tl;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.discovery.plan.TlPlan;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Limits;
import io.jbtl.uct.UctMd;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** One data memory domain: what it offers, and which of a peer's modules it can talk to. Any thread may call it. */
public final class UctModule implements BtlModule {
    /** What a module counts. Nothing here happens for each small message of a healthy link. */
    public enum Counter {
        WIREUPS,
        WIREUP_RESENDS,
        RINGS_OPENED,
        RINGS_RETIRED,
        /** Active messages that carried more than one message. */
        BATCHES,
        /** Messages that UCT read from a region, with no copy. */
        SENDS_IN_PLACE,
        /** Active messages that named no link, or had a bad length. */
        MESSAGES_REFUSED,
        /** Links that still held accepted messages when their peer closed or failed. */
        LINKS_CUT_SHORT,
        /** Pairs of cards that did not reach each other. */
        CARD_PAIRS_FAILED,
        /** Lanes beside a link's first that were opened for striping. */
        LANES_OPENED,
        /** Such lanes that failed, and whose work went to others. */
        LANES_REPLACED
    }

    private final ProviderState shared;
    private final int index;
    private final ModulePlan plan;
    private final ModuleEntry modexEntry;
    private final Map<Counter, LongAdder> counters = new EnumMap<>(Counter.class);

    UctModule(ProviderState shared, int index, ModulePlan plan) {
        this.shared = shared;
        this.index = index;
        this.plan = plan;
        this.modexEntry = shared.own().modules().get(index);
        for (Counter counter : Counter.values()) {
            counters.put(counter, new LongAdder());
        }
    }

    static ModuleEntry entryOf(ModulePlan plan) {
        int capacity = (int) Math.min(
                plan.am().least(iface -> iface.am().maxBcopy()) - AmRecords.AM_OVERHEAD, AmRecords.MAX_PAYLOAD);
        TlPlan rdma = plan.rdma().transport();
        boolean separate = rdma != null && !rdma.name().equals(plan.am().name());
        return new ModuleEntry(
                Tl.of(plan.name(), plan.am()),
                rdma != null && separate ? List.of(Tl.of(plan.name(), rdma)) : List.of(),
                new Limits(plan.eagerLimit(), plan.rndvEagerLimit(), plan.maxSendSize(), capacity),
                plan.rings() != null);
    }

    /** Returns the module's place in this rank's modex. */
    public int index() {
        return index;
    }

    public ModulePlan plan() {
        return plan;
    }

    public ModuleEntry modexEntry() {
        return modexEntry;
    }

    public UctMd md() {
        return shared.discovery().md(name());
    }

    public void count(Counter counter) {
        counters.computeIfAbsent(counter, _ -> new LongAdder()).increment();
    }

    @Override
    public String name() {
        return plan.name();
    }

    @Override
    public long exclusivity() {
        return plan.ranking().exclusivity();
    }

    @Override
    public double latency() {
        return plan.ranking().latency();
    }

    @Override
    public double bandwidth() {
        return plan.ranking().bandwidth();
    }

    @Override
    public Optional<String> whyUnreachable(int rank) {
        boolean toSelf = rank == shared.job().rank();
        if (toSelf || plan.md().isSelf()) {
            return toSelf == plan.md().isSelf()
                    ? Optional.empty()
                    : Optional.of(toSelf ? "a rank reaches itself through self" : "it reaches only this rank");
        }
        return shared.directory()
                .find(rank)
                .map(this::whyUnreachable)
                .orElse(Optional.of("the peer does not run the uct component"));
    }

    private Optional<String> whyUnreachable(UctModexEntry peer) {
        String transport = plan.am().name();
        StandingIfaces ifaces = shared.ifaces();
        OptionalInt partner = partnerIn(peer);
        if (partner.isPresent()) {
            boolean toEndpoint = modexEntry.am().toEndpoint()
                    || peer.modules().get(partner.getAsInt()).am().toEndpoint();
            return !toEndpoint || ifaces.canWireUp(peer.controlAddress())
                    ? Optional.empty()
                    : Optional.of(transport + " connects to endpoints, and no domain of btl_uct_connection_domains"
                            + " reaches the peer to wire it up");
        }
        List<String> theirs =
                peer.modules().stream().map(module -> module.am().name()).toList();
        if (!theirs.contains(transport)) {
            return Optional.of("the peer has no module on " + transport + ", only on " + String.join(", ", theirs));
        }
        if (plan.am().devices().getFirst().type() == TlInfo.DeviceType.INTRA_NODE
                && !ifaces.controlAddress()
                        .location()
                        .sharesNamespacesWith(peer.controlAddress().location())) {
            return Optional.of("the peer is on another machine, or in another PID or IPC namespace");
        }
        List<String> devices =
                plan.am().devices().stream().map(TlPlan.Device::name).toList();
        return Optional.of("UCT finds no way to the peer's " + transport + " from " + String.join(" or ", devices)
                + ": see btl_uct_" + name() + "_devices on both ranks");
    }

    /** Returns the index of the peer's best module that this one reaches. Their domains' names need not agree. */
    public OptionalInt partnerIn(UctModexEntry peer) {
        return IntStream.range(0, peer.modules().size())
                .filter(at -> reaches(peer, at))
                .findFirst();
    }

    boolean reaches(UctModexEntry peer, int module) {
        Tl theirs = peer.modules().get(module).am();
        return theirs.name().equals(plan.am().name())
                && !shared.ifaces()
                        .pairs(name(), theirs.name(), peer.controlAddress(), theirs.domain())
                        .isEmpty();
    }

    @Override
    public Map<String, Long> counters() {
        Map<String, Long> values = new TreeMap<>();
        counters.forEach((counter, sum) -> values.put(counter.name().toLowerCase(Locale.ROOT), sum.sum()));
        values.put("wireup_refused", shared.plane().refused());
        return values;
    }
}
