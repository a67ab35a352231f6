package io.jbtl.discovery.plan;

import static io.jbtl.discovery.inventory.IfaceInfo.Capability.ATOMIC_CPU;
import static io.jbtl.discovery.inventory.IfaceInfo.Capability.CONNECT_TO_EP;
import static io.jbtl.discovery.params.UctParams.HEADER_BYTES;

import io.jbtl.discovery.inventory.IfaceInfo;
import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.params.AtomicFlag;
import io.jbtl.discovery.params.BtlFlag;
import io.jbtl.discovery.params.PriorityMap;
import io.jbtl.discovery.params.UctParams;
import io.jbtl.discovery.params.UctParams.ConnectMode;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Generates one memory domain's parameters from what its TLs report, and reads their effective values. */
final class MdTuner {
    /** Keeps a send's length, with its header, well inside an {@code int}. */
    private static final long LARGEST_SEND = 1 << 30;

    private static final Set<BtlFlag> NATIVE = Set.of(BtlFlag.PUT, BtlFlag.GET, BtlFlag.ATOMICS);
    private static final Set<BtlFlag> EMULATED = Set.of(BtlFlag.PUT_AM, BtlFlag.GET_AM, BtlFlag.ATOMIC_AM);

    private final Params params;
    private final MdInfo md;
    private final @Nullable TlPlan am;
    private final @Nullable TlPlan oneSided;
    private final Param<Set<BtlFlag>> flagsParam;
    private final Set<BtlFlag> flags;

    /** A carrier only carries messages for an RDMA-only domain, to which it leaves put and get. */
    MdTuner(Params params, MdInfo md, @Nullable TlPlan am, @Nullable TlPlan oneSided, boolean carrier) {
        this.params = params;
        this.md = md;
        this.am = am;
        this.oneSided = oneSided;
        this.flagsParam = flagsParam(carrier);
        this.flags = params.get(flagsParam);
    }

    boolean sends() {
        return flags.contains(BtlFlag.SEND);
    }

    boolean hasNativeOperations() {
        return !Collections.disjoint(flags, NATIVE);
    }

    String citeFlags() {
        return ParamCitation.cite(params, flagsParam);
    }

    static int defaultExclusivity(MdInfo md) {
        if (md.isSelf()) {
            return 65536;
        } else if (md.hasDevice(TlInfo.DeviceType.INTRA_NODE)) {
            return md.name().equals("posix") ? 4096 : 2048;
        }
        return md.isTcp() ? 100 : 1024;
    }

    ModulePlan module(TlPlan messages, Param<Integer> maxRings) {
        long bcopy = messages.least(iface -> iface.am().maxBcopy());
        long largest = messages.least(
                iface -> Math.max(iface.am().maxBcopy(), iface.am().maxZcopy()));
        Param<Long> maxSendParam = belowAmLimit(
                UctParams.MAX_SEND_SIZE, messages, largest > bcopy ? "am.max_zcopy" : "am.max_bcopy", largest);
        long maxSend = params.get(maxSendParam);
        Param<Long> eagerParam = atMost(
                belowAmLimit(UctParams.EAGER_LIMIT, messages, "am.max_bcopy", bcopy),
                maxSend,
                maxSendParam.name() + " is " + maxSend);
        long eager = params.get(eagerParam);
        long rndvEager = params.get(atMost(
                own(UctParams.RNDV_EAGER_LIMIT).withDefault(eager, "the eager limit"),
                eager,
                eagerParam.name() + " is " + eager));
        boolean toEndpoint = forcesEndpoints(messages);
        return new ModulePlan(
                md,
                connecting(messages, toEndpoint),
                rdma(toEndpoint, maxSend),
                (int) eager,
                (int) rndvEager,
                (int) maxSend,
                ranking(messages.devices().getFirst().iface()),
                rings(maxRings),
                params.get(own(UctParams.COALESCE).withDefault(md.isTcp(), "true on tcp only")),
                md.isVerbs() ? params.get(own(UctParams.TRAFFIC_CLASS)) : PriorityMap.EMPTY,
                md.isVerbs() ? params.get(own(UctParams.SERVICE_LEVEL)) : PriorityMap.EMPTY);
    }

    Plan.Lane lane(TlPlan transport) {
        return new Plan.Lane(md, rdma(forcesEndpoints(transport), Long.MAX_VALUE));
    }

    private RdmaPlan rdma(boolean toEndpoint, long maxSend) {
        Set<AtomicFlag> supported = atomics();
        Param<Set<AtomicFlag>> atomicFlags = subsetOf(UctParams.ATOMIC_FLAGS, supported)
                .clamp(
                        asked -> flags.contains(BtlFlag.ATOMICS) ? asked : Set.of(),
                        flagsParam.name() + " leaves out atomics");
        return new RdmaPlan(
                oneSided != null && hasNativeOperations() ? connecting(oneSided, toEndpoint) : null,
                flags,
                params.get(atomicFlags),
                pieceLimit(
                        UctParams.PUT_LIMIT, BtlFlag.PUT, iface -> iface.put().largest(), maxSend),
                pieceLimit(
                        UctParams.GET_LIMIT, BtlFlag.GET, iface -> iface.get().largest(), maxSend));
    }

    private long pieceLimit(Param<Long> family, BtlFlag flag, ToLongFunction<IfaceInfo> limit, long maxSend) {
        long reported = oneSided == null ? 0 : oneSided.least(limit);
        Param<Long> param = own(family);
        if (oneSided != null && reported > 0) {
            param = atMost(param, reported, "UCT's limit on " + oneSided.name() + " is " + reported);
        }
        return params.get(
                flags.contains(flag) ? param : atMost(param, maxSend, "emulation sends at most max_send_size at once"));
    }

    private Param<Set<BtlFlag>> flagsParam(boolean carrier) {
        Set<BtlFlag> supported = EnumSet.noneOf(BtlFlag.class);
        if (am != null) {
            supported.add(BtlFlag.SEND);
            supported.addAll(EMULATED);
        }
        if (reports(iface -> iface.put().largest() > 0)) {
            supported.add(BtlFlag.PUT);
        }
        if (reports(iface -> iface.get().largest() > 0)) {
            supported.add(BtlFlag.GET);
        }
        for (AtomicFlag operation : AtomicFlag.values()) {
            if (hasAtomic(operation, false)) {
                supported.add(BtlFlag.ATOMICS);
            }
            if (hasAtomic(operation, true)) {
                supported.add(BtlFlag.FETCHING_ATOMICS);
            }
        }
        return subsetOf(UctParams.FLAGS, supported)
                .clamp(
                        asked -> filter(
                                supported, flag -> asked.contains(flag) || (md.isSelf() && flag == BtlFlag.SEND)),
                        "a rank reaches itself")
                .clamp(
                        asked -> filter(asked, flag -> asked.contains(BtlFlag.SEND) || !EMULATED.contains(flag)),
                        "emulation needs send")
                .clamp(
                        asked -> filter(
                                asked, flag -> asked.contains(BtlFlag.ATOMICS) || flag != BtlFlag.FETCHING_ATOMICS),
                        "fetching-atomics needs atomics")
                .clamp(
                        asked -> filter(asked, flag -> !carrier || (flag != BtlFlag.PUT && flag != BtlFlag.GET)),
                        "put and get are left to the RDMA-only domain");
    }

    private Set<AtomicFlag> atomics() {
        Set<AtomicFlag> supported = EnumSet.allOf(AtomicFlag.class);
        supported.removeIf(operation -> !hasAtomic(operation, false));
        if (!supported.isEmpty() && reports(iface -> iface.has(ATOMIC_CPU))) {
            supported.add(AtomicFlag.GLOBAL);
        }
        return supported;
    }

    private boolean hasAtomic(AtomicFlag operation, boolean fetching) {
        return reports(iface -> iface.hasAtomic(operation, Integer.BYTES, fetching))
                || reports(iface -> iface.hasAtomic(operation, Long.BYTES, fetching));
    }

    private boolean reports(Predicate<IfaceInfo> test) {
        return oneSided != null && oneSided.everywhere(test);
    }

    private boolean forcesEndpoints(TlPlan transport) {
        boolean possible =
                transport.everywhere(iface -> iface.has(CONNECT_TO_EP)) || reports(iface -> iface.has(CONNECT_TO_EP));
        Param<ConnectMode> mode = own(UctParams.CONNECT_MODE)
                .clamp(asked -> possible ? asked : ConnectMode.AUTO, transport.name() + " connects only to an iface");
        return params.get(mode) == ConnectMode.ENDPOINT;
    }

    private static TlPlan connecting(TlPlan tl, boolean toEndpoint) {
        return toEndpoint && tl.everywhere(iface -> iface.has(CONNECT_TO_EP))
                ? new TlPlan(tl.name(), tl.devices(), true)
                : tl;
    }

    private ModulePlan.Ranking ranking(IfaceInfo iface) {
        int micros = Math.clamp(Math.round(iface.latencyNanos() / 1e3), 0, Integer.MAX_VALUE);
        int megabits = Math.clamp(iface.bytesPerSecond() / 125_000, 0, Integer.MAX_VALUE);
        return new ModulePlan.Ranking(
                params.get(own(UctParams.EXCLUSIVITY).withDefault(defaultExclusivity(md), "by kind of domain")),
                params.get(own(UctParams.LATENCY).withDefault(micros, "from UCT")),
                params.get(own(UctParams.BANDWIDTH).withDefault(megabits, "from UCT")));
    }

    private ModulePlan.@Nullable Rings rings(Param<Integer> maxRings) {
        boolean possible = md.canMap() && !md.isSelf();
        String reason = md.name() + (possible ? " can" : " cannot") + " allocate memory that a peer maps";
        boolean wanted = params.get(
                own(UctParams.RINGS).withDefault(possible, reason).clamp(asked -> asked && possible, reason));
        if (!possible) {
            return null;
        }
        long size = params.get(own(UctParams.RING_SIZE).clamp(Long::highestOneBit, "a ring's size is a power of two"));
        int most = params.get(maxRings);
        int threshold = params.get(own(UctParams.RING_THRESHOLD));
        return wanted ? new ModulePlan.Rings((int) size, most, threshold) : null;
    }

    private Param<Long> belowAmLimit(Param<Long> family, TlPlan tl, String attribute, long reported) {
        long ceiling = Math.min(reported - HEADER_BYTES, LARGEST_SEND);
        String reason = ceiling == LARGEST_SEND
                ? "no send exceeds 1 GiB"
                : "UCT's " + attribute + " on " + tl.name() + " is " + reported + ", less a header of " + HEADER_BYTES;
        return atMost(own(family).withDefault(ceiling, reason), ceiling, reason);
    }

    private static Param<Long> atMost(Param<Long> param, long ceiling, String reason) {
        return param.clamp(asked -> Math.min(asked, ceiling), reason);
    }

    private <E extends Enum<E>> Param<Set<E>> subsetOf(Param<Set<E>> family, Set<E> supported) {
        return own(family)
                .withDefault(Set.copyOf(supported), "from UCT")
                .clamp(
                        asked -> filter(asked, supported::contains),
                        md.name() + " offers " + family.type().format(supported));
    }

    private static <E> Set<E> filter(Set<E> set, Predicate<E> keep) {
        return Set.copyOf(set.stream().filter(keep).toList());
    }

    private <T> Param<T> own(Param<T> family) {
        return family.in(md.name());
    }
}
