package io.jbtl.spi;

import org.jspecify.annotations.Nullable;

/**
 * What carries an endpoint's messages. Any thread may use it.
 *
 * @param domain the name of the module, which for UCT is its memory domain
 * @param transport the transport within that domain
 * @param device the device that the transport uses
 * @param connectionDomain the domain that wired up a connect-to-endpoint transport, or null if none was needed
 * @param ring whether messages are written straight into the peer's memory
 */
public record Route(
        String domain,
        String transport,
        String device,
        @Nullable String connectionDomain,
        boolean ring) {
    /** Makes a route that needs no connection domain, and has no ring. */
    public Route(String domain, String transport, String device) {
        this(domain, transport, device, null, false);
    }

    @Override
    public String toString() {
        return domain + " (" + transport + "/" + device + (ring ? ", ring" : "")
                + (connectionDomain == null ? "" : ", wired up through " + connectionDomain) + ")";
    }
}
