package io.jbtl.discovery.plan;

import java.util.List;

/** The role of a memory domain and of each of its TLs, or why it has none. Immutable. */
public record MdUsage(String domain, Role role, String reason, List<Tl> transports) {
    public enum Role {
        DATA,
        RDMA_ONLY,
        CONNECTION_ONLY,
        UNUSED
    }

    public enum Use {
        AM,
        RDMA,
        CONNECTION
    }

    /** The reason is empty if the TL has a use. */
    public record Tl(String name, String device, List<Use> uses, String reason) {}
}
