package io.jbtl.btl.uct.control;

import io.jbtl.uct.UctMd;
import java.util.Map;

/**
 * A transport and device on which the control plane keeps an iface open. Immutable.
 *
 * @param sameMachine whether the transport works only within a machine
 */
public record StandingIfaceSpec(UctMd md, String transport, String device, boolean sameMachine, Role role) {
    /** What the iface is for. */
    public enum Role {
        /** It may carry the wire-up of transports that connect to endpoints. */
        CONNECTION,
        /** It carries control messages for transports that connect to ifaces. */
        CONTROL,
        /** It carries nothing, and only answers whether a peer's device can be reached. */
        PROBE
    }

    /** Returns the UCX settings without which an iface of this transport could stall its thread. */
    public static Map<String, String> settingsFor(String transport) {
        // A blocking connect to a network that drops packets takes minutes.
        return transport.equals("tcp") ? Map.of("TCP_CONN_NB", "y") : Map.of();
    }
}
