/**
 * {@code jbtl info}: the inventory, the plan and the parameters, as text, JSON or a tuning file. Start with {@link
 * io.jbtl.cli.info.InfoCommand}.
 */
package io.jbtl.cli.info;
