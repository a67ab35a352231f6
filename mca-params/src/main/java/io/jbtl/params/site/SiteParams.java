package io.jbtl.params.site;

import io.jbtl.params.Assignment;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.params.Setting;
import io.jbtl.params.ValueType;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that a component follows though they are not its own, such as those of UCX and Open MPI. Any thread may use it. */
public final class SiteParams {
    public static final Param<String> UCX_DEVICES =
            text("ucx_net_devices", "UCX_NET_DEVICES: the network devices of a job across machines.");
    public static final Param<String> TCP_INCLUDE =
            text("btl_tcp_if_include", "Names or subnets of the tcp devices of a job across machines.");
    public static final Param<String> TCP_EXCLUDE =
            text("btl_tcp_if_exclude", "Names or subnets of tcp devices that a job across machines avoids.");

    static final Param<String> TCP_PORT_MIN =
            Param.of("btl_tcp_port_min_v4", "", new AnyText("a port")).describe(3, "The first of btl_base_tcp_ports.");
    static final Param<String> TCP_PORT_RANGE = Param.of("btl_tcp_port_range_v4", "", new AnyText("a number"))
            .describe(3, "The number of btl_base_tcp_ports.");

    private SiteParams() {}

    /** Returns a setting's list, or nothing if it is unset or admits all. Reading a parameter lists it among the settings, where these belong only if they are set. */
    public static String read(Params params, Param<String> choice) {
        boolean isSet = Stream.concat(
                        params.passedOver().stream().map(Assignment::name),
                        params.settings().stream().map(Setting::name))
                .anyMatch(choice.name()::equals);
        String list = isSet ? params.get(choice) : "";
        return list.equals("all") ? "" : list;
    }

    private static Param<String> text(String name, String description) {
        return Param.of(name, "", new AnyText("a list of devices")).describe(3, description);
    }

    /** Text that is taken as it stands. These lists are other programs', so nothing in one may stop a job. */
    public record AnyText(String describe) implements ValueType<String> {
        @Override
        public String parse(String text) {
            return text;
        }

        @Override
        public String format(String value) {
            return value;
        }
    }

    /** Returns a parameter of another component, if that has read it and the user has given it a value. */
    public static @Nullable Setting setByUser(Params params, String name) {
        for (Setting setting : params.settings()) {
            if (setting.name().equals(name) && setting.asked() != null) {
                return setting;
            }
        }
        return null;
    }
}
