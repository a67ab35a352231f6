package io.jbtl.params.site;

import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.params.ValueType;

/** The TCP ports on which a rank may listen, for a machine behind a firewall. Port 0 leaves the choice to the system. Immutable. */
public record TcpPorts(int first, int last) {
    public static final TcpPorts ANY = new TcpPorts(0, 0);
    public static final Param<TcpPorts> PARAM = Param.of("btl_base_tcp_ports", ANY, new Type())
            .describe(2, "The ports on which ranks listen, as in 40000-40099. Each rank of a machine needs its own.");

    private static final int LAST_PORT = 0xffff;

    /** Open MPI's default for the least port. */
    private static final int FIRST_UNPRIVILEGED = 1024;

    /** Returns the ports that the user has chosen, or else those of Open MPI's two parameters. */
    public static TcpPorts of(Params params) {
        String least = SiteParams.read(params, SiteParams.TCP_PORT_MIN);
        String count = SiteParams.read(params, SiteParams.TCP_PORT_RANGE);
        if (least.isEmpty() && count.isEmpty()) {
            return params.get(PARAM);
        }
        try {
            int first = least.isEmpty() ? FIRST_UNPRIVILEGED : Integer.parseInt(least);
            long last = Math.min(LAST_PORT, count.isEmpty() ? LAST_PORT : first + Integer.parseInt(count) - 1L);
            return params.get(PARAM.withDefault(
                    new Type().parse(first + "-" + last), "from btl_tcp_port_min_v4 and btl_tcp_port_range_v4"));
        } catch (IllegalArgumentException e) {
            params.warn("btl_tcp_port_min_v4 '" + least + "' and btl_tcp_port_range_v4 '" + count
                    + "' give no ports, and are passed over");
            return params.get(PARAM);
        }
    }

    public int count() {
        return last - first + 1;
    }

    @Override
    public String toString() {
        return first == 0 ? "any" : first + "-" + last;
    }

    private static final class Type implements ValueType<TcpPorts> {
        @Override
        public String describe() {
            return "FIRST-LAST, or any";
        }

        @Override
        public TcpPorts parse(String text) {
            if (text.isEmpty() || text.equalsIgnoreCase("any")) {
                return ANY;
            } else if (text.matches("\\d{1,5}( *[-:] *\\d{1,5})?")) {
                String[] ends = text.split(" *[-:] *", -1);
                var ports = new TcpPorts(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
                if (ports.first >= 1 && ports.first <= ports.last && ports.last <= LAST_PORT) {
                    return ports;
                }
            }
            throw new IllegalArgumentException(
                    "it is no range of ports from 1 to " + LAST_PORT + ", such as 40000-40099");
        }

        @Override
        public String format(TcpPorts value) {
            return value.toString();
        }
    }
}
