/**
 * {@code jbtl run} and {@code jbtl rank}: starts ranks, forwards their output and cleans up. Start with {@link
 * io.jbtl.cli.launch.Launcher}.
 */
package io.jbtl.cli.launch;
