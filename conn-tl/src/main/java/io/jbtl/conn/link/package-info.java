/**
 * The life of a link, which is the same for every provider: wire-up, watching the peer, closing and release. Start at
 * {@link io.jbtl.conn.link.LinkLifecycle}.
 */
package io.jbtl.conn.link;
