/**
 * Turns a program's options into the command line of a rank's JVM. Start with {@link io.jbtl.cli.program.RankJvm}.
 */
package io.jbtl.cli.program;
