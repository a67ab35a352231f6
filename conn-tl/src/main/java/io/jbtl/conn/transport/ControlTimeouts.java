package io.jbtl.conn.transport;

/**
 * The control plane's times, in nanoseconds. Immutable.
 *
 * @param retry the first wait before a message is resent
 * @param peerTimeout the silence that counts as death
 * @param peerTimeoutParameter the name of the parameter that sets it, for errors
 */
public record ControlTimeouts(long retry, long peerTimeout, String peerTimeoutParameter) {}
