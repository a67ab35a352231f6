package io.jbtl.discovery;

import static io.jbtl.discovery.IfaceInfo.Capability.ATOMIC_CPU;
import static io.jbtl.discovery.IfaceInfo.Capability.CONNECT_TO_EP;
import static io.jbtl.discovery.UctParams.HEADER_BYTES;

import io.jbtl.discovery.UctParams.ConnectMode;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Generates one memory domain's parameters from what its TLs report, and reads their effective values. */
final class DomainTuner {
    /** Keeps a send's length, with its header, well inside an {@code int}. */
    private static final long LARGEST_SEND = 1 << 30;

    private static final Set<Flag> NATIVE = Set.of(Flag.PUT, Flag.GET, Flag.ATOMICS);
    private static final Set<Flag> EMULATED = Set.of(Flag.PUT_AM, Flag.GET_AM, Flag.ATOMIC_AM);

    private final Params params;
    private final MdInfo md;
    private final @Nullable Transport am;
    private final @Nullable Transport oneSided;
    private final Param<Set<Flag>> flagsParam;
    private final Set<Flag> flags;

    /** A carrier only carries messages for an RDMA-only domain, to which it leaves put and get. */
    DomainTuner(Params params, MdInfo md, @Nullable Transport am, @Nullable Transport oneSided, boolean carrier) {
        this.params = params;
        this.md = md;
        this.am = am;
        this.oneSided = oneSided;
        this.flagsParam = flagsParam(carrier);
        this.flags = params.get(flagsParam);
    }

    boolean sends() {
        return flags.contains(Flag.SEND);
    }

    boolean hasNativeOperations() {
        return !Collections.disjoint(flags, NATIVE);
    }

    String citeFlags() {
        return Reasons.cite(params, flagsParam);
    }

    static int defaultExclusivity(MdInfo md) {
        if (md.isSelf()) {
            return 65536;
        } else if (md.hasDevice(TlInfo.DeviceType.INTRA_NODE)) {
            return md.name().equals("posix") ? 4096 : 2048;
        }
        return md.isTcp() ? 100 : 1024;
    }

    ModulePlan module(Transport messages) {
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
                rings(),
                params.get(own(UctParams.COALESCE).withDefault(md.isTcp(), "true on tcp only")),
                md.isVerbs() ? params.get(own(UctParams.TRAFFIC_CLASS)) : LevelMap.EMPTY,
                md.isVerbs() ? params.get(own(UctParams.SERVICE_LEVEL)) : LevelMap.EMPTY);
    }

    Plan.Lane lane(Transport transport) {
        return new Plan.Lane(md, rdma(forcesEndpoints(transport), Long.MAX_VALUE));
    }

    private Rdma rdma(boolean toEndpoint, long maxSend) {
        Set<AtomicFlag> supported = atomics();
        Param<Set<AtomicFlag>> atomicFlags = subsetOf(UctParams.ATOMIC_FLAGS, supported)
                .clamp(
                        asked -> flags.contains(Flag.ATOMICS) ? asked : Set.of(),
                        flagsParam.name() + " leaves out atomics");
        return new Rdma(
                oneSided != null && hasNativeOperations() ? connecting(oneSided, toEndpoint) : null,
                flags,
                params.get(atomicFlags),
                pieceLimit(UctParams.PUT_LIMIT, Flag.PUT, iface -> iface.put().largest(), maxSend),
                pieceLimit(UctParams.GET_LIMIT, Flag.GET, iface -> iface.get().largest(), maxSend));
    }

    private long pieceLimit(Param<Long> family, Flag flag, ToLongFunction<IfaceInfo> limit, long maxSend) {
        long reported = oneSided == null ? 0 : oneSided.least(limit);
        Param<Long> param = own(family);
        if (oneSided != null && reported > 0) {
            param = atMost(param, reported, "UCT's limit on " + oneSided.name() + " is " + reported);
        }
        return params.get(
                flags.contains(flag) ? param : atMost(param, maxSend, "emulation sends at most max_send_size at once"));
    }

    private Param<Set<Flag>> flagsParam(boolean carrier) {
        Set<Flag> supported = EnumSet.noneOf(Flag.class);
        if (am != null) {
            supported.add(Flag.SEND);
            supported.addAll(EMULATED);
        }
        if (reports(iface -> iface.put().largest() > 0)) {
            supported.add(Flag.PUT);
        }
        if (reports(iface -> iface.get().largest() > 0)) {
            supported.add(Flag.GET);
        }
        for (AtomicFlag operation : AtomicFlag.values()) {
            if (hasAtomic(operation, false)) {
                supported.add(Flag.ATOMICS);
            }
            if (hasAtomic(operation, true)) {
                supported.add(Flag.FETCHING_ATOMICS);
            }
        }
        return subsetOf(UctParams.FLAGS, supported)
                .clamp(
                        asked -> filter(supported, flag -> asked.contains(flag) || (md.isSelf() && flag == Flag.SEND)),
                        "a rank reaches itself")
                .clamp(
                        asked -> filter(asked, flag -> asked.contains(Flag.SEND) || !EMULATED.contains(flag)),
                        "emulation needs send")
                .clamp(
                        asked -> filter(asked, flag -> asked.contains(Flag.ATOMICS) || flag != Flag.FETCHING_ATOMICS),
                        "fetching-atomics needs atomics")
                .clamp(
                        asked -> filter(asked, flag -> !carrier || (flag != Flag.PUT && flag != Flag.GET)),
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

    private boolean forcesEndpoints(Transport transport) {
        boolean possible =
                transport.everywhere(iface -> iface.has(CONNECT_TO_EP)) || reports(iface -> iface.has(CONNECT_TO_EP));
        Param<ConnectMode> mode = own(UctParams.CONNECT_MODE)
                .clamp(asked -> possible ? asked : ConnectMode.AUTO, transport.name() + " connects only to an iface");
        return params.get(mode) == ConnectMode.ENDPOINT;
    }

    private static Transport connecting(Transport tl, boolean toEndpoint) {
        return toEndpoint && tl.everywhere(iface -> iface.has(CONNECT_TO_EP))
                ? new Transport(tl.name(), tl.devices(), true)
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

    private ModulePlan.@Nullable Rings rings() {
        boolean possible = md.canMap() && !md.isSelf();
        String reason = md.name() + (possible ? " can" : " cannot") + " allocate memory that a peer maps";
        boolean wanted = params.get(
                own(UctParams.RINGS).withDefault(possible, reason).clamp(asked -> asked && possible, reason));
        if (!possible) {
            return null;
        }
        long size = params.get(own(UctParams.RING_SIZE).clamp(Long::highestOneBit, "a ring's size is a power of two"));
        int most = params.get(own(UctParams.MAX_RINGS));
        int threshold = params.get(own(UctParams.RING_THRESHOLD));
        return wanted ? new ModulePlan.Rings((int) size, most, threshold) : null;
    }

    private Param<Long> belowAmLimit(Param<Long> family, Transport tl, String attribute, long reported) {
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
