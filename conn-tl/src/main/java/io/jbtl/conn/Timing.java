package io.jbtl.conn;

/**
 * The control plane's times, in nanoseconds. Immutable.
 *
 * @param retry the first wait before a message is resent
 * @param peerTimeout the silence that counts as death
 */
public record Timing(long retry, long peerTimeout) {}
