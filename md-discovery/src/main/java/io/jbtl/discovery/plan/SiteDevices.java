package io.jbtl.discovery.plan;

import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.inventory.UctResources;
import io.jbtl.params.Assignment;
import io.jbtl.params.NameList;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.params.Setting;
import io.jbtl.params.ValueType;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The network devices that a site has chosen for UCX or Open MPI. In a job across machines they are the default of {@code
 * btl_uct_<md>_devices}. A choice that would leave no way to another machine is passed over with a warning.
 */
final class SiteDevices {
    private static final Param<String> UCX_DEVICES =
            text("ucx_net_devices", "UCX_NET_DEVICES: the network devices of a job across machines.");
    private static final Param<String> TCP_INCLUDE =
            text("btl_tcp_if_include", "Names or subnets of the tcp devices of a job across machines.");
    private static final Param<String> TCP_EXCLUDE =
            text("btl_tcp_if_exclude", "Names or subnets of tcp devices that a job across machines avoids.");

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
            String list = isSet(choice) ? params.get(choice) : "";
            if (list.isEmpty() || list.equals("all")) {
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

    /** Reading a parameter lists it among the settings, where these belong only if the site has set them. */
    private boolean isSet(Param<String> choice) {
        return Stream.concat(
                        params.passedOver().stream().map(Assignment::name),
                        params.settings().stream().map(Setting::name))
                .anyMatch(choice.name()::equals);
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
            return Subnet.parse(item).holdsAny(resources.addresses(device));
        } catch (IllegalArgumentException e) {
            params.warn(ParamCitation.cite(params, choice) + ": '" + item
                    + "' is no subnet such as 10.1.0.0/16, and is passed over");
            return false;
        }
    }

    private record Subnet(BigInteger network, int addressBits, int hostBits) {
        static Subnet parse(String text) {
            byte[] address =
                    InetAddress.ofLiteral(text.substring(0, text.indexOf('/'))).getAddress();
            int bits = address.length * Byte.SIZE;
            int prefix = Integer.parseInt(text.substring(text.indexOf('/') + 1));
            if (prefix < 0 || prefix > bits) {
                throw new IllegalArgumentException(text);
            }
            return new Subnet(new BigInteger(1, address).shiftRight(bits - prefix), bits, bits - prefix);
        }

        boolean holdsAny(List<InetAddress> addresses) {
            return addresses.stream()
                    .map(InetAddress::getAddress)
                    .anyMatch(bytes -> bytes.length * Byte.SIZE == addressBits
                            && new BigInteger(1, bytes).shiftRight(hostBits).equals(network));
        }
    }

    private static Param<String> text(String name, String description) {
        return Param.of(name, "", new AnyText()).describe(3, description);
    }

    /** The lists are other programs', so nothing in one may stop a job. */
    private static final class AnyText implements ValueType<String> {
        @Override
        public String describe() {
            return "a list of devices";
        }

        @Override
        public String parse(String text) {
            return text;
        }

        @Override
        public String format(String value) {
            return value;
        }
    }
}
