package io.jbtl.discovery.plan;

import io.jbtl.discovery.inventory.IfaceInfo;
import io.jbtl.discovery.inventory.TlInfo;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * A TL that the plan uses. Immutable.
 *
 * @param devices all that are allowed, best first; never empty
 * @param connectsToEndpoint whether its endpoints are wired up through a connection TL
 */
public record TlPlan(String name, List<Device> devices, boolean connectsToEndpoint) {
    public record Device(String name, TlInfo.DeviceType type, IfaceInfo iface) {}

    public TlPlan {
        devices = List.copyOf(devices);
    }

    /** What holds whichever device carries the traffic. */
    public boolean everywhere(Predicate<IfaceInfo> test) {
        return devices.stream().map(Device::iface).allMatch(test);
    }

    /** The limit that holds whichever device carries the traffic. */
    public long least(ToLongFunction<IfaceInfo> limit) {
        return devices.stream().map(Device::iface).mapToLong(limit).min().orElseThrow();
    }
}
