package io.jbtl.discovery.plan;

/**
 * A port of an RDMA adapter, or a network interface of tcp, that may carry data. Immutable.
 *
 * @param numaNode {@link Placement#NO_NODE} if it is unknown, or was not needed
 * @param reason why it has its place among the rank's cards
 */
public record CardPlan(String domain, String transport, String device, int numaNode, String reason) {}
