package io.jbtl.btl.uct.control;

import io.jbtl.uct.UctMd;
import java.util.Map;

/**
 * A transport and device on which the control plane keeps an iface open. Immutable.
 *
 * @param settings UCX's, for the iface
 * @param sameMachine whether the transport works only within a machine
 */
public record StandingIfaceSpec(
        UctMd md, String transport, String device, Map<String, String> settings, boolean sameMachine, Role role) {
    /** What the iface is for. */
    public enum Role {
        /** It may carry the wire-up of transports that connect to endpoints. */
        CONNECTION,
        /** It carries control messages for transports that connect to ifaces. */
        CONTROL,
        /** It carries nothing, and only answers whether a peer's device can be reached. */
        PROBE
    }
}
