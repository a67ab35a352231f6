package io.jbtl.spi.provider;

import java.util.List;

/**
 * One component's state in one open layer.
 *
 * <p>The opening thread calls {@link #init}, {@link #contexts}, {@link #address} and {@link #start}, in that order.
 * Then any thread may call {@link #openWorker}, one at a time. Arrays belong to whoever receives them.
 */
public interface Provider extends AutoCloseable {
    /**
     * The init phase: builds the modules.
     *
     * @param uniform whether all ranks are known to share this machine, its namespaces and every parameter value, so
     *     that the provider may leave out the modules that no rank would choose
     */
    List<BtlModule> init(boolean uniform);

    /** Returns how many contexts the provider can serve, at least 1. */
    int contexts();

    /** Returns what peers need in order to reach this rank. */
    byte[] address();

    /** Hands over every rank's {@link #address}, which is empty for a rank that lacks this component. */
    void start(Modex addresses);

    /** Opens the worker of a context. It is called at most once for each. */
    Worker openWorker(int context, Inbox inbox);

    /** Releases everything. It comes after every worker's close, or after any step of opening that failed. */
    @Override
    void close();
}
