/** The parameters, and what they come to on this machine. {@code jbtl info} prints that. */
package io.jbtl.btl.nio.plan;
