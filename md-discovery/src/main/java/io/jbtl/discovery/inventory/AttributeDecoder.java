package io.jbtl.discovery.inventory;

import io.jbtl.discovery.params.AtomicFlag;
import io.jbtl.uct.Uct;
import io.jbtl.uct.UctIfaceAttr;
import io.jbtl.uct.UctMd;
import io.jbtl.uct.UctMdAttr;
import io.jbtl.uct.UctTl;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Turns UCT's bit masks into the inventory's records. */
final class AttributeDecoder {
    private static final Map<MdInfo.Capability, Long> MD_FLAGS = Map.of(
            MdInfo.Capability.ALLOC, Uct.MD_FLAG_ALLOC,
            MdInfo.Capability.REG, Uct.MD_FLAG_REG,
            MdInfo.Capability.NEED_MEMH, Uct.MD_FLAG_NEED_MEMH,
            MdInfo.Capability.NEED_RKEY, Uct.MD_FLAG_NEED_RKEY,
            MdInfo.Capability.RKEY_PTR, Uct.MD_FLAG_RKEY_PTR);
    private static final Map<IfaceInfo.Capability, Long> IFACE_FLAGS = Map.of(
            IfaceInfo.Capability.CONNECT_TO_IFACE, Uct.IFACE_FLAG_CONNECT_TO_IFACE,
            IfaceInfo.Capability.CONNECT_TO_EP, Uct.IFACE_FLAG_CONNECT_TO_EP,
            IfaceInfo.Capability.PEER_FAILURE, Uct.IFACE_FLAG_ERRHANDLE_PEER_FAILURE,
            IfaceInfo.Capability.EP_CHECK, Uct.IFACE_FLAG_EP_CHECK,
            IfaceInfo.Capability.ATOMIC_CPU, Uct.IFACE_FLAG_ATOMIC_CPU);
    private static final Map<AtomicFlag, Long> ATOMIC_OPS = Map.of(
            AtomicFlag.ADD, 1L << Uct.ATOMIC_OP_ADD,
            AtomicFlag.AND, 1L << Uct.ATOMIC_OP_AND,
            AtomicFlag.OR, 1L << Uct.ATOMIC_OP_OR,
            AtomicFlag.XOR, 1L << Uct.ATOMIC_OP_XOR,
            AtomicFlag.SWAP, 1L << Uct.ATOMIC_OP_SWAP,
            AtomicFlag.COMPARE_AND_SWAP, 1L << Uct.ATOMIC_OP_CSWAP);

    private AttributeDecoder() {}

    static MdInfo of(UctMd md) {
        UctMdAttr attr = md.attr();
        Set<MdInfo.Capability> capabilities = EnumSet.noneOf(MdInfo.Capability.class);
        capabilities.addAll(named(MD_FLAGS, attr.flags()));
        if (attr.hostMemory()) {
            capabilities.add(MdInfo.Capability.HOST_MEMORY);
        }
        return new MdInfo(
                md.name(),
                md.component().name(),
                capabilities,
                attr.has(Uct.MD_FLAG_ALLOC) ? attr.maxAlloc() : 0,
                attr.has(Uct.MD_FLAG_REG) ? attr.maxReg() : 0,
                attr.rkeyPackedSize(),
                md.tls().stream().map(AttributeDecoder::unqueried).toList(),
                null);
    }

    private static TlInfo unqueried(UctTl tl) {
        TlInfo.DeviceType type = switch (tl.deviceType()) {
            case Uct.DEVICE_TYPE_NET -> TlInfo.DeviceType.NETWORK;
            case Uct.DEVICE_TYPE_SHM -> TlInfo.DeviceType.INTRA_NODE;
            case Uct.DEVICE_TYPE_SELF -> TlInfo.DeviceType.SELF;
            default -> TlInfo.DeviceType.ACCELERATOR;
        };
        return new TlInfo(tl.name(), tl.device(), type, null, null);
    }

    static IfaceInfo of(UctIfaceAttr attr) {
        return new IfaceInfo(
                sizes(attr, attr.am(), Uct.IFACE_FLAG_AM_SHORT, Uct.IFACE_FLAG_AM_BCOPY, Uct.IFACE_FLAG_AM_ZCOPY),
                sizes(attr, attr.put(), Uct.IFACE_FLAG_PUT_SHORT, Uct.IFACE_FLAG_PUT_BCOPY, Uct.IFACE_FLAG_PUT_ZCOPY),
                sizes(attr, attr.get(), Uct.IFACE_FLAG_GET_SHORT, Uct.IFACE_FLAG_GET_BCOPY, Uct.IFACE_FLAG_GET_ZCOPY),
                atomics(attr.atomic32()),
                atomics(attr.atomic64()),
                named(IFACE_FLAGS, attr.flags()),
                Math.max(0, Math.round(attr.latency() * 1e9)),
                Math.max(0, Math.round(attr.bandwidth())),
                attr.priority());
    }

    private static IfaceInfo.Sizes sizes(
            UctIfaceAttr attr, UctIfaceAttr.Limits limits, long shortFlag, long bcopyFlag, long zcopyFlag) {
        return new IfaceInfo.Sizes(
                attr.has(shortFlag) ? limits.maxShort() : 0,
                attr.has(bcopyFlag) ? limits.maxBcopy() : 0,
                attr.has(zcopyFlag) ? limits.maxZcopy() : 0);
    }

    private static IfaceInfo.Atomics atomics(UctIfaceAttr.Atomics masks) {
        return new IfaceInfo.Atomics(named(ATOMIC_OPS, masks.post()), named(ATOMIC_OPS, masks.fetch()));
    }

    private static <E> Set<E> named(Map<E, Long> bits, long mask) {
        Set<E> names = new HashSet<>(bits.keySet());
        names.removeIf(name -> (bits.getOrDefault(name, 0L) & mask) == 0);
        return names;
    }
}
