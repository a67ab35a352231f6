/** The component {@code nio}: its modules, and what they publish. Start at {@link io.jbtl.btl.nio.NioProvider}. */
package io.jbtl.btl.nio;
