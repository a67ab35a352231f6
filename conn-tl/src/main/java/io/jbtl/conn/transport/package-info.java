/**
 * What a provider hands the control plane: a way to send datagrams to peers, and the timeouts. Start at {@link io.jbtl.conn.transport.ConnectionTransport}.
 */
package io.jbtl.conn.transport;
