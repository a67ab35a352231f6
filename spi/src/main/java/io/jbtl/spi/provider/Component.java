package io.jbtl.spi.provider;

import io.jbtl.params.Params;

/** A family of transports, found by {@link java.util.ServiceLoader}. Any thread may call it. */
public interface Component {
    /** Returns the name by which the parameter {@code btl} selects this component. */
    String name();

    /**
     * The discovery phase: looks at the machine and registers parameters, but builds no module.
     *
     * @throws io.jbtl.spi.BtlException if the component cannot work here; the others are still tried
     */
    Provider discover(Params params, Job job);
}
