/**
 * Endpoints: which module reaches a peer, connecting on first use, and peer failure. Start at {@link
 * io.jbtl.spi.endpoint.EndpointEngine}.
 */
package io.jbtl.spi.endpoint;
