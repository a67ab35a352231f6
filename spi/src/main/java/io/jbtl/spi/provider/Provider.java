package io.jbtl.spi.provider;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/**
 * One component's state in one open layer.
 *
 * <p>The opening thread calls {@link #init}, {@link #contexts}, {@link #address} and {@link #start}, in that order.
 * Then any thread may call {@link #openWorker}, one at a time, and {@link #close} comes last, on the thread that closes
 * the layer. Arrays belong to whoever receives them.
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

    /**
     * Hands over every rank's {@link #address}, which is empty for a rank that lacks this component. So a provider that
     * must know gives at least one byte.
     */
    void start(Modex addresses);

    /** Opens the worker of a context. It is called at most once for each. */
    Worker openWorker(int context, Inbox inbox);

    /**
     * Allocates zeroed memory, aligned to 8 bytes at least, if the provider has a kind that peers reach better than any
     * other. Any thread may call it. The segment is of {@code arena}, which the layer closes before the memory.
     */
    default Optional<Memory> allocate(long size, Arena arena) {
        return Optional.empty();
    }

    /**
     * Prepares native memory for the provider's own operations, if it has any. Any thread may call it.
     *
     * @throws io.jbtl.spi.BtlException if the memory cannot be registered
     */
    default Optional<Memory> register(MemorySegment segment) {
        return Optional.empty();
    }

    /**
     * Binds the calling platform thread to the processors that are near the rank's first card, and returns whether it did.
     * Any thread may call it.
     */
    default boolean bindThreadNearCard() {
        return false;
    }

    /**
     * Releases everything, and ends the links of peers that still wait for a context that was never opened. It comes
     * after every worker's close, or after any step of opening that failed.
     */
    @Override
    void close();
}
