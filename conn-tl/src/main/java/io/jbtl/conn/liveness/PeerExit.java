package io.jbtl.conn.liveness;

/**
 * How a peer left the job. Immutable.
 *
 * @param inOrder whether it said goodbye
 * @param reason completes "rank N failed: "
 */
public record PeerExit(boolean inOrder, String reason) {
    public static final PeerExit CLOSED = new PeerExit(true, "it closed");
}
