package io.jbtl.btl.uct;

import io.jbtl.conn.Gate;
import io.jbtl.conn.Gate.Role;
import io.jbtl.discovery.Discovery;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.discovery.plan.TlPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Works out which standing ifaces the control plane needs for a set of modules. */
final class GateList {
    private final Discovery discovery;
    private final Map<List<String>, Gate> gates = new LinkedHashMap<>();

    private GateList(Discovery discovery) {
        this.discovery = discovery;
    }

    /** Returns them in order of preference. {@code modules} are those that reach other ranks. */
    static List<Gate> of(Discovery discovery, List<ModulePlan> modules) {
        GateList list = new GateList(discovery);
        List<Plan.Lane> lanes = modules.isEmpty() ? List.of() : discovery.plan().lanes();
        if (modules.stream().anyMatch(ModulePlan::needsConnection)
                || lanes.stream().anyMatch(lane -> lane.transport().connectsToEndpoint())) {
            for (Plan.Connection connection : discovery.plan().connections()) {
                list.add(connection.md().name(), connection.transport(), Role.CONNECTION);
            }
        }
        for (ModulePlan module : modules) {
            list.add(module.name(), module.am(), module.am().connectsToEndpoint() ? Role.PROBE : Role.CONTROL);
            TlPlan rdma = module.rdma().transport();
            if (rdma != null) {
                list.add(module.name(), rdma, Role.PROBE);
            }
        }
        lanes.forEach(lane -> list.add(lane.md().name(), lane.transport(), Role.PROBE));
        return List.copyOf(list.gates.values());
    }

    private void add(String domain, TlPlan transport, Role role) {
        for (TlPlan.Device device : transport.devices()) {
            boolean sameMachine = device.type() == TlInfo.DeviceType.INTRA_NODE;
            gates.putIfAbsent(
                    List.of(domain, transport.name(), device.name()),
                    new Gate(discovery.md(domain), transport.name(), device.name(), sameMachine, role));
        }
    }
}
