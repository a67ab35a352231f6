package io.jbtl.discovery.plan;

import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.params.PriorityMap;
import org.jspecify.annotations.Nullable;

/**
 * A memory domain that carries messages, with its effective parameters. Immutable. The limits count the caller's bytes,
 * and {@code rndvEagerLimit <= eagerLimit <= maxSendSize}.
 *
 * @param rings null if the domain cannot map, or rings are off
 * @param trafficClass empty except on verbs, and likewise {@code serviceLevel}
 */
public record ModulePlan(
        MdInfo md,
        TlPlan am,
        RdmaPlan rdma,
        int eagerLimit,
        int rndvEagerLimit,
        int maxSendSize,
        Ranking ranking,
        @Nullable Rings rings,
        boolean coalesce,
        PriorityMap trafficClass,
        PriorityMap serviceLevel) {
    /** Latency is in microseconds, and bandwidth in megabits a second. */
    public record Ranking(int exclusivity, int latency, int bandwidth) {}

    /** The size is a power of two; the threshold counts messages received from a peer. */
    public record Rings(int size, int maxPerContext, int threshold) {}

    public String name() {
        return md.name();
    }

    public boolean needsConnection() {
        TlPlan oneSided = rdma.transport();
        return am.connectsToEndpoint() || (oneSided != null && oneSided.connectsToEndpoint());
    }
}
