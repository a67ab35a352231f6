package io.jbtl.integration.failure;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** One of the layers that each rank of {@link PeerFailureTest} has open: a path, and what rank 0 is doing on it. */
record FailureScenario(ForcedTransport transport, Kind kind) {
    static final int SURVIVOR = 0;
    static final int BYSTANDER = 1;
    static final int KILLED = 2;
    static final int STOPPED = 3;
    static final int RANKS = 4;
    static final Duration TIMEOUT = Duration.ofSeconds(2);

    static final List<FailureScenario> ALL = ForcedTransport.ALL.stream()
            .flatMap(transport -> Stream.of(Kind.values()).map(kind -> new FailureScenario(transport, kind)))
            .filter(scenario -> scenario.transport.isUct() || scenario.kind != Kind.UNWATCHED)
            .toList();

    enum Kind {
        /** Messages both ways, and one-sided operations. */
        BUSY,
        /** Rank 0 never asks for an endpoint to a victim. */
        ONLY_RECEIVING,
        /** The victims never open the context that rank 0 wants to reach. */
        WIRING_UP,
        /** Like busy, with btl_uct_err_mode=none. */
        UNWATCHED;

        boolean isTwoWay() {
            return this == BUSY || this == UNWATCHED;
        }
    }

    static Params.Builder params(ForcedTransport transport, Duration peerTimeout) {
        Params.Builder params = Params.builder()
                .isolated()
                .set("btl", "uct")
                .set("btl_uct_tcp_devices", "lo")
                .set("btl_nio_peer_timeout", peerTimeout.toMillis() + "ms")
                .set("btl_uct_peer_timeout", peerTimeout.toMillis() + "ms");
        transport.params().forEach(params::set);
        return params;
    }

    Btl open() {
        Params.Builder params = params(transport, TIMEOUT)
                .set("btl_uct_err_mode", kind == Kind.UNWATCHED ? "none" : "peer")
                .set("btl_base_release_timeout", TIMEOUT.toMillis() + "ms")
                .set("btl_base_close_timeout", TIMEOUT.toMillis() + "ms");
        return Btl.builder().params(params.build()).open();
    }

    String name(String claim) {
        return claim + ": " + this;
    }

    @Override
    public String toString() {
        return kind + " over " + transport;
    }
}
