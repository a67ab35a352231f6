package io.jbtl.spi.provider;

import java.util.Map;
import java.util.Optional;

/**
 * One way of reaching peers, such as a memory domain. Of the modules that reach a peer, the highest exclusivity wins,
 * then the lowest latency, then the highest bandwidth.
 *
 * <p>Any thread may call it.
 */
public interface BtlModule {
    /** Returns a name that no other module of this rank has. */
    String name();

    /** Returns the module's precedence over others. */
    long exclusivity();

    /** Returns the module's latency, in microseconds. */
    default double latency() {
        return 0;
    }

    /** Returns the module's bandwidth, in megabits per second. */
    default double bandwidth() {
        return 0;
    }

    /** Returns why this module cannot reach {@code rank}, or nothing if it can. */
    Optional<String> whyUnreachable(int rank);

    /** Returns the module's own counters by name. The layer itself counts messages, bytes, retries and failures. */
    default Map<String, Long> counters() {
        return Map.of();
    }
}
