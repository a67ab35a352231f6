package io.jbtl.tck;

import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Component;
import java.time.Duration;
import java.util.Map;

record MemoryFactory(Component component, Map<String, Object> params, Duration timeout) implements ProviderFactory {
    MemoryFactory(Component component, Map<String, Object> params) {
        this(component, params, Duration.ofSeconds(30));
    }

    @Override
    public LocalJob job(int ranks) {
        LocalJob job = LocalJob.of(ranks).component(component).timeout(timeout);
        params.forEach(job::set);
        return job;
    }

    @Override
    public String contextCountParameter() {
        return "btl_memory_num_contexts";
    }

    @Override
    public boolean isUnderTest(Route route) {
        return route.domain().equals("memory");
    }
}
