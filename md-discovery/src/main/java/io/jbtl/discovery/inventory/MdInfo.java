package io.jbtl.discovery.inventory;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A memory domain as UCT reports it. Immutable. Sizes stop at {@link Long#MAX_VALUE}, which stands for unlimited.
 *
 * @param transports one entry per TL and device
 * @param failure why the domain is not open, or null if it is
 */
public record MdInfo(
        String name,
        String component,
        Set<Capability> capabilities,
        long maxAlloc,
        long maxReg,
        int rkeySize,
        List<TlInfo> transports,
        @Nullable String failure) {
    public enum Capability {
        ALLOC,
        REG,
        NEED_MEMH,
        NEED_RKEY,
        RKEY_PTR,
        HOST_MEMORY
    }

    public MdInfo {
        capabilities = Set.copyOf(capabilities);
        transports = List.copyOf(transports);
    }

    public static MdInfo failed(String name, String component, String failure) {
        return new MdInfo(name, component, Set.of(), 0, 0, 0, List.of(), failure);
    }

    public boolean has(Capability capability) {
        return capabilities.contains(capability);
    }

    /** Whether it allocates memory that a peer can map, which rings and direct access need. */
    public boolean canMap() {
        return has(Capability.ALLOC) && has(Capability.RKEY_PTR);
    }

    /** Whether it is an InfiniBand, RoCE or iWARP adapter, whose ifaces take a traffic class and a service level. */
    public boolean isVerbs() {
        return component.equals("ib");
    }

    public boolean isSelf() {
        return name.equals("self");
    }

    public boolean isTcp() {
        return component.equals("tcp");
    }

    public boolean hasDevice(TlInfo.DeviceType type) {
        return transports.stream().anyMatch(tl -> tl.type() == type);
    }

    public MdInfo withTransports(List<TlInfo> queried) {
        return new MdInfo(name, component, capabilities, maxAlloc, maxReg, rkeySize, queried, failure);
    }
}
