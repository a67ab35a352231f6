package io.jbtl.btl.nio;

import io.jbtl.btl.nio.plan.NioParams;
import io.jbtl.btl.nio.plan.NioPlan;
import io.jbtl.params.Params;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Provider;
import java.util.Optional;

/** The component named {@code nio}. */
public final class NioComponent implements Component {
    @Override
    public String name() {
        return "nio";
    }

    @Override
    public boolean isFallback() {
        return true;
    }

    @Override
    public Optional<String> rulesOutOthers(Params params, Job job) {
        return !job.oneMachine() && params.get(NioParams.TCP_TLS) ? Optional.of("btl_nio_tcp_tls") : Optional.empty();
    }

    @Override
    public Provider discover(Params params, Job job) {
        return new NioProvider(NioPlan.of(params, job.oneMachine(), job.localRanks()), job);
    }
}
