package io.jbtl.discovery;

import io.jbtl.discovery.inventory.Inventory;
import io.jbtl.discovery.inventory.LiveResources;
import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.inventory.Placement;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.discovery.plan.Planner;
import io.jbtl.discovery.plan.TcpExposure;
import io.jbtl.discovery.plan.TlSelector;
import io.jbtl.params.ParamException;
import io.jbtl.params.Params;
import io.jbtl.params.site.TcpPorts;
import io.jbtl.uct.UctMd;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The discovery phase on this machine, as one rank sees it. It builds no module and leaves no iface open, but holds the memory domains
 * that the plan uses until it is closed. Any thread may read it; close it once, after everything that is built on them.
 */
public final class Discovery implements AutoCloseable {
    /** The open domains and the plan. Ranks that are threads of one JVM have the same {@link Params}, and so share these. */
    private static final class Domains {
        final Params params;
        final boolean oneMachine;
        final int localRanks;
        final LiveResources resources;
        final Function<Placement, Plan> plans;
        int users;

        Domains(Params params, boolean oneMachine, int localRanks) {
            this.params = params;
            this.oneMachine = oneMachine;
            this.localRanks = localRanks;
            resources = new LiveResources(localRanks);
            try {
                plans = Planner.planForProcess(resources, params, oneMachine);
                Plan plan = plans.apply(Placement.UNKNOWN);
                if (plan.problem().isPresent()) {
                    throw new ParamException(plan.problem().get());
                }
                Set<String> used = new HashSet<>();
                plan.modules().forEach(module -> used.add(module.name()));
                plan.lanes().forEach(lane -> used.add(lane.md().name()));
                plan.connections()
                        .forEach(connection -> used.add(connection.md().name()));
                resources.closeAllBut(used);
            } catch (RuntimeException | Error e) {
                resources.close();
                throw e;
            }
        }
    }

    /** Its monitor guards it, and the counts of users. */
    private static final List<Domains> OPEN = new ArrayList<>();

    private final Domains domains;
    private final Plan plan;

    private Discovery(Domains domains, int rank) {
        this.domains = domains;
        plan = domains.plans.apply(Placement.here(rank));
        domains.users++;
    }

    /**
     * Opens only the domains and ifaces that the parameters admit, and plans, unless another rank of this JVM has done so.
     *
     * @param oneMachine whether every rank shares this machine's loopback, so that tcp need listen nowhere else
     * @param localRanks how many ranks share this machine's memory
     * @throws ParamException if a value is bad, or no domain is left to carry messages
     * @throws io.jbtl.uct.UctException if UCX cannot be loaded
     */
    public static Discovery run(Params params, boolean oneMachine, int localRanks, int rank) {
        synchronized (OPEN) {
            for (Domains open : OPEN) {
                if (open.params.equals(params) && open.oneMachine == oneMachine && open.localRanks == localRanks) {
                    return new Discovery(open, rank);
                }
            }
            OPEN.add(new Domains(params, oneMachine, localRanks));
            return new Discovery(OPEN.getLast(), rank);
        }
    }

    /**
     * Queries every domain and TL, for planning here or elsewhere, and leaves nothing open. Since a tcp iface listens
     * while it is queried, its devices other than loopback are only listed, unless the parameters name tcp and admit them.
     */
    public static Inventory survey(Params params) {
        try (LiveResources resources = new LiveResources(1)) {
            for (String name : resources.domainNames()) {
                MdInfo md = resources.domain(name);

                md.transports().stream()
                        .filter(tl -> !md.isTcp()
                                || tl.isLoopback()
                                || (TcpExposure.isNamed(params)
                                        && params.get(TlSelector.devicesParam(md))
                                                .includes(tl.device())))
                        .forEach(tl -> resources.query(name, tl));
            }
            return resources.inventory();
        }
    }

    public Plan plan() {
        return plan;
    }

    /** Returns the UCX settings that every iface of a transport gets. */
    public Map<String, String> ifaceSettings(String transport) {
        if (!transport.equals("tcp")) {
            return Map.of();
        }
        // A blocking connect to a network that drops packets takes minutes.
        TcpPorts ports = TcpPorts.of(domains.params);
        return ports.equals(TcpPorts.ANY)
                ? Map.of("TCP_CONN_NB", "y")
                : Map.of("TCP_CONN_NB", "y", "TCP_PORT_RANGE", ports.toString());
    }

    /** The open handle of a domain that the plan uses. Do not close it. */
    public UctMd md(String name) {
        return domains.resources.handle(name);
    }

    @Override
    public void close() {
        synchronized (OPEN) {
            if (--domains.users == 0) {
                OPEN.remove(domains);
                domains.resources.close();
            }
        }
    }
}
