/**
 * The connection TL: UCT's side of the control plane in {@code conn-tl}. A standing iface is one that is open from the
 * start and published in the modex. Start at {@link io.jbtl.btl.uct.control.UctConnectionTransport}.
 */
package io.jbtl.btl.uct.control;
