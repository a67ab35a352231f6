package io.jbtl.btl.nio.plan;

import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.params.site.SiteParams;
import java.util.Comparator;
import java.util.List;

/** Chooses the addresses on which tcp listens. It is a pure function of the parameters and the machine's devices. */
final class DeviceChoice {
    private static final int MAX_DEVICES = 16;

    private DeviceChoice() {}

    static List<Device> choose(Params params, List<Device> all, boolean oneMachine) {
        InterfaceList wanted = params.get(NioParams.TCP_DEVICES);
        if (!wanted.excludes() && !wanted.equals(InterfaceList.ANY)) {
            return admitted(all, wanted);
        }
        List<Device> allowed = admitted(all, wanted);
        List<Device> loopback =
                allowed.stream().filter(Device::isLoopback).limit(1).toList();
        List<Device> outward =
                allowed.stream().filter(device -> !device.isLoopback()).toList();
        if (outward.isEmpty() || (oneMachine && !loopback.isEmpty())) {
            return loopback;
        }
        return wanted.excludes() ? outward : followSite(params, outward);
    }

    /** A site's choice that leaves no way to another machine is passed over. UCX's often names only RDMA adapters. */
    private static List<Device> followSite(Params params, List<Device> outward) {
        for (Param<String> choice : List.of(SiteParams.TCP_INCLUDE, SiteParams.TCP_EXCLUDE, SiteParams.UCX_DEVICES)) {
            String list = SiteParams.read(params, choice);
            if (list.isEmpty()) {
                continue;
            }
            String fault = "leaves no device that reaches another machine";
            try {
                InterfaceList site = InterfaceList.parse(choice.equals(SiteParams.TCP_EXCLUDE) ? "^" + list : list);
                List<Device> chosen = admitted(outward, site);
                if (!chosen.isEmpty()) {
                    var _ = params.get(NioParams.TCP_DEVICES.withDefault(site, "from " + choice.name()));
                    return chosen;
                }
            } catch (IllegalArgumentException e) {
                fault = "cannot be read (" + e.getMessage() + ")";
            }
            if (!choice.equals(SiteParams.UCX_DEVICES)) {
                params.warn(params.explain(choice).asked() + " " + fault + ", and is passed over");
            }
        }
        return outward;
    }

    private static List<Device> admitted(List<Device> devices, InterfaceList list) {
        return devices.stream()
                .filter(device -> list.rankOf(device.name(), device.address()) >= 0)
                .sorted(Comparator.comparingInt(device -> list.rankOf(device.name(), device.address())))
                .limit(MAX_DEVICES)
                .toList();
    }
}
