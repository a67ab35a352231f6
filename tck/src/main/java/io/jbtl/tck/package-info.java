/** Ranks as threads of one JVM, for tests. Start at {@link io.jbtl.tck.LocalJob}. */
package io.jbtl.tck;
