/**
 * Gives busy links a ring in UCT's shared memory. The ring itself is the module {@code ring}. Start at {@link
 * io.jbtl.btl.uct.ring.InboundRing}.
 */
package io.jbtl.btl.uct.ring;
