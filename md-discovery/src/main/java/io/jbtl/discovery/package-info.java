/**
 * The discovery phase: UCT gives an inventory, and that and the parameters give a plan. Start with {@link
 * Discovery}.
 */
package io.jbtl.discovery;
