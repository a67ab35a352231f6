package io.jbtl.btl.jvm;

import io.jbtl.params.Params;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Provider;

/** The component named {@code jvm}. */
public final class JvmComponent implements Component {
    @Override
    public String name() {
        return JvmProvider.NAME;
    }

    @Override
    public boolean staysInJvm() {
        return true;
    }

    @Override
    public Provider discover(Params params, Job job) {
        return new JvmProvider(params, job);
    }
}
