package io.jbtl.integration.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.Route;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Each way that two ranks on one machine can reach each other, and the parameters that force it. */
public enum ForcedTransport {
    POSIX_RINGS("posix", true, null),
    POSIX("posix", false, null),
    SYSV_RINGS("sysv", true, null),
    SYSV("sysv", false, null),
    TCP("tcp", false, null),
    TCP_WIRED_BY_POSIX("tcp", false, "posix"),
    TCP_WIRED_BY_TCP("tcp", false, "tcp"),
    NIO_SM("nio_sm", true, null),
    NIO_TCP("nio_tcp", false, null),

    /** Only for ranks that share a JVM, and so not among {@link #ALL}. */
    JVM("jvm", true, null);

    public static final List<ForcedTransport> ALL = List.of(values()).subList(0, values().length - 1);

    /** One of each kind of data path. */
    public static final List<ForcedTransport> MAIN = List.of(POSIX_RINGS, POSIX, TCP, NIO_SM, NIO_TCP);

    public static final List<ForcedTransport> MAIN_OF_UCT = List.of(POSIX_RINGS, POSIX, TCP);

    private final String domain;
    private final boolean rings;
    private final String connectionDomain;

    ForcedTransport(String domain, boolean rings, String connectionDomain) {
        this.domain = domain;
        this.rings = rings;
        this.connectionDomain = connectionDomain;
    }

    public String domain() {
        return domain;
    }

    public boolean hasRings() {
        return rings;
    }

    /** Null where no handshake is needed. */
    public String connectionDomain() {
        return connectionDomain;
    }

    public boolean isUct() {
        return this != JVM && !domain.startsWith("nio_");
    }

    public Map<String, String> params() {
        if (this == JVM) {
            return Map.of("btl", "jvm");
        } else if (!isUct()) {
            return Map.of("btl", "nio", "btl_nio_modules", domain.substring("nio_".length()));
        }
        Map<String, String> params = new HashMap<>(Map.of("btl_uct_memory_domains", domain));
        if (!rings && !domain.equals("tcp")) {
            params.put("btl_uct_" + domain + "_rings", "false");
        }
        if (connectionDomain != null) {
            params.put("btl_uct_tcp_connect_mode", "endpoint");
            params.put("btl_uct_connection_domains", connectionDomain);
        }
        return params;
    }

    /** Checks that an endpoint to another rank went this way. A ring opens late, so none is demanded. */
    public void assertCarried(Route route) {
        assertThat(route.domain()).isEqualTo(domain);
        assertThat(route.connectionDomain()).isEqualTo(connectionDomain);
        assertThat(route.ring() && !rings).as("a ring, though rings are off").isFalse();
    }
}
