/**
 * The {@code jbtl} command. Start with {@link io.jbtl.cli.Main}. {@code run} and {@code rank} are read in {@code
 * options}
 * and carried out in {@code launch}; the other subcommands are picocli's.
 */
package io.jbtl.cli;
