/**
 * Parses the command lines of {@code jbtl run} and {@code jbtl rank}, with the habits of {@code java}, {@code mpirun}
 * and {@code mpjrun.sh}. Start with {@link io.jbtl.cli.options.LaunchOption}, which lists the options.
 */
package io.jbtl.cli.options;
