package io.jbtl.btl.uct.control;

import io.jbtl.discovery.Discovery;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.discovery.plan.TlPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Works out which standing ifaces the control plane needs for a set of modules. */
public final class StandingIfacePlanner {
    private final Discovery discovery;
    private final Map<List<String>, StandingIfaceSpec> ifaces = new LinkedHashMap<>();

    private StandingIfacePlanner(Discovery discovery) {
        this.discovery = discovery;
    }

    /** Returns them in order of preference. {@code modules} are those that reach other ranks. */
    public static List<StandingIfaceSpec> of(Discovery discovery, List<ModulePlan> modules) {
        StandingIfacePlanner list = new StandingIfacePlanner(discovery);
        List<Plan.Lane> lanes = modules.isEmpty() ? List.of() : discovery.plan().lanes();
        if (needConnection(discovery.plan(), modules)) {
            for (Plan.Connection connection : discovery.plan().connections()) {
                list.add(connection.md().name(), connection.transport(), StandingIfaceSpec.Role.CONNECTION);
            }
        }
        for (ModulePlan module : modules) {
            list.add(
                    module.name(),
                    module.am(),
                    module.am().connectsToEndpoint() ? StandingIfaceSpec.Role.PROBE : StandingIfaceSpec.Role.CONTROL);
            TlPlan rdma = module.rdma().transport();
            if (rdma != null) {
                list.add(module.name(), rdma, StandingIfaceSpec.Role.PROBE);
            }
        }
        lanes.forEach(lane -> list.add(lane.md().name(), lane.transport(), StandingIfaceSpec.Role.PROBE));
        return List.copyOf(list.ifaces.values());
    }

    /** Returns whether any of these modules, or an RDMA-only domain beside them, connects to endpoints. */
    public static boolean needConnection(Plan plan, List<ModulePlan> modules) {
        return modules.stream().anyMatch(ModulePlan::needsConnection)
                || (!modules.isEmpty()
                        && plan.lanes().stream()
                                .anyMatch(lane -> lane.transport().connectsToEndpoint()));
    }

    private void add(String domain, TlPlan transport, StandingIfaceSpec.Role role) {
        for (TlPlan.Device device : transport.devices()) {
            boolean sameMachine = device.type() == TlInfo.DeviceType.INTRA_NODE;
            ifaces.putIfAbsent(
                    List.of(domain, transport.name(), device.name()),
                    new StandingIfaceSpec(
                            discovery.md(domain),
                            transport.name(),
                            device.name(),
                            discovery.ifaceSettings(transport.name()),
                            sameMachine,
                            role));
        }
    }
}
