/** The sending side: commands, their rings, credit, and waiting for them to drain. Start at {@link io.jbtl.proxy.command.CommandSender}. */
package io.jbtl.proxy.command;
