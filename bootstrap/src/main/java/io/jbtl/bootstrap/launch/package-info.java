/**
 * Lets a library take part in a rank's start without depending on the {@code jbtl} command.
 */
package io.jbtl.bootstrap.launch;
