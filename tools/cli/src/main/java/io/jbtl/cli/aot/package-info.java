/**
 * The JDK's ahead-of-time caches, from which the command and its ranks start. Start with {@link
 * io.jbtl.cli.aot.AotCache}.
 */
package io.jbtl.cli.aot;
