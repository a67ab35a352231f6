package io.jbtl.integration.provider;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.spi.Route;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.ProviderFactory;
import java.time.Duration;
import java.util.Objects;

/** Ranks of this JVM that reach each other over one path of real UCX. */
record UctProviderFactory(ForcedTransport transport) implements ProviderFactory {
    @Override
    public LocalJob job(int ranks) {
        LocalJob job = LocalJob.of(ranks)
                .timeout(Duration.ofSeconds(15))
                .set("btl", "uct")
                .set("btl_uct_tcp_devices", "lo")
                .set("btl_uct_peer_timeout", "5s")
                .set("btl_base_close_timeout", "10s");
        transport.params().forEach(job::set);
        return job;
    }

    @Override
    public String contextCountParameter() {
        return "btl_uct_num_contexts_per_module";
    }

    @Override
    public boolean isUnderTest(Route route) {
        return route.domain().equals(transport.domain())
                && route.ring() == transport.hasRings()
                && Objects.equals(route.connectionDomain(), transport.connectionDomain());
    }
}
