/**
 * For tests: {@link io.jbtl.tck.LocalJob} runs ranks as threads of one JVM, and {@link io.jbtl.tck.ProviderKit} checks
 * a provider against the rules of the SPI. Only the kits need JUnit.
 */
package io.jbtl.tck;
