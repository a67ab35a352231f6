/**
 * Connects a link's UCT endpoints, with the handshake of {@code conn-tl}. Start at {@link
 * io.jbtl.btl.uct.wireup.LinkWireUp}.
 */
package io.jbtl.btl.uct.wireup;
