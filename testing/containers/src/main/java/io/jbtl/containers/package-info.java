/** Runs the ranks of a job in containers from a JUnit test. Start at {@link io.jbtl.containers.ContainerJob}. */
@NullMarked
package io.jbtl.containers;

import org.jspecify.annotations.NullMarked;
