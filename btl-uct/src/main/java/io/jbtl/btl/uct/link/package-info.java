/**
 * The two directions of a link to one peer. {@link io.jbtl.btl.uct.link.UctLink} sends, {@link
 * io.jbtl.btl.uct.link.LinkReceiver} receives, and {@link io.jbtl.btl.uct.link.Connection} owns both and decides when
 * they end.
 */
package io.jbtl.btl.uct.link;
