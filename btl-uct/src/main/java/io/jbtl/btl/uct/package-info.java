/**
 * The component {@code uct} and its init phase. Start at {@link io.jbtl.btl.uct.UctProvider}, which builds one {@link
 * io.jbtl.btl.uct.UctModule} for each memory domain that discovery chose.
 */
package io.jbtl.btl.uct;
