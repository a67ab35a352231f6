/**
 * Finds a channel that reaches a peer, and decides whether the peer lives, has closed or has failed. Time is an argument. Start at {@link io.jbtl.conn.liveness.PeerMonitor}.
 */
package io.jbtl.conn.liveness;
