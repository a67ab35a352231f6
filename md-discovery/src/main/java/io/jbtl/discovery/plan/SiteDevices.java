package io.jbtl.discovery.plan;

import static io.jbtl.params.site.SiteParams.TCP_EXCLUDE;
import static io.jbtl.params.site.SiteParams.TCP_INCLUDE;
import static io.jbtl.params.site.SiteParams.UCX_DEVICES;

import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.inventory.UctResources;
import io.jbtl.params.NameList;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.params.site.SiteParams;
import io.jbtl.params.site.Subnet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The network devices that a site has chosen for UCX or Open MPI. In a job across machines they are the default of {@code
 * btl_uct_<md>_devices}. A choice that would leave no way to another machine is passed over with a warning.
 */
final class SiteDevices {
    private final UctResources resources;
    private final Params params;

    SiteDevices(UctResources resources, Params params) {
        this.resources = resources;
        this.params = params;
    }

    /** Returns a domain's devices parameter, with the site's choice as its default. */
    Param<NameList> apply(Param<NameList> devices, MdInfo md) {
        if (!md.hasDevice(TlInfo.DeviceType.NETWORK) || params.explain(devices).asked() != null) {
            return devices;
        }
        for (Param<String> choice :
                md.isTcp() ? List.of(TCP_INCLUDE, TCP_EXCLUDE, UCX_DEVICES) : List.of(UCX_DEVICES)) {
            String list = SiteParams.read(params, choice);
            if (list.isEmpty()) {
                continue;
            }
            List<String> chosen = chosenIn(md, choice, list);
            boolean ucx = choice.equals(UCX_DEVICES);
            if (leadsOut(chosen) || (ucx && !md.isTcp() && leavesAPath(list))) {
                String items = chosen.stream()
                        .map(name -> name.replaceAll("[^\\w:-]", "\\\\$0"))
                        .collect(Collectors.joining(","));
                return devices.withDefault(
                        NameList.parse(chosen.isEmpty() ? "none" : items),
                        "from " + ParamCitation.cite(params, choice));
            } else if (!ucx || !leavesAPath(list)) {
                params.warn(ParamCitation.cite(params, choice)
                        + " leaves no device that reaches another machine, and is passed over");
            }
            // Otherwise the list names only RDMA adapters, and tcp stays to wire them up.
        }
        return devices;
    }

    private boolean leavesAPath(String ucxDevices) {
        return resources.domainNames().stream()
                .anyMatch(name -> leadsOut(chosenIn(resources.domain(name), UCX_DEVICES, ucxDevices)));
    }

    private static boolean leadsOut(List<String> devices) {
        return devices.stream().anyMatch(device -> !device.equals("lo"));
    }

    private List<String> chosenIn(MdInfo md, Param<String> choice, String list) {
        boolean excludes = choice.equals(TCP_EXCLUDE) || list.startsWith("^");
        List<String> items = Stream.of(list.replaceFirst("^\\^", "").split(",", -1))
                .map(String::strip)
                .toList();
        return md.transports().stream()
                .filter(tl -> tl.type() == TlInfo.DeviceType.NETWORK)
                .map(TlInfo::device)
                .distinct()
                .filter(device -> excludes != items.stream().anyMatch(item -> names(choice, item, device)))
                .toList();
    }

    /** An adapter's name with no port stands for all its ports. */
    private boolean names(Param<String> choice, String item, String device) {
        if (!item.contains("/")) {
            return device.equals(item) || device.startsWith(item + ":");
        }
        try {
            return resources.addresses(device).stream().anyMatch(Subnet.parse(item)::holds);
        } catch (IllegalArgumentException e) {
            params.warn(ParamCitation.cite(params, choice) + ": '" + item
                    + "' is no subnet such as 10.1.0.0/16, and is passed over");
            return false;
        }
    }
}
