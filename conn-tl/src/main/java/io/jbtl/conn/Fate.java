package io.jbtl.conn;

/**
 * How a peer went. Immutable.
 *
 * @param inOrder whether it said goodbye
 * @param reason completes "rank N failed: "
 */
public record Fate(boolean inOrder, String reason) {}
