/**
 * A context's progress loop: thread exclusion, completions and idling. Start at {@link
 * io.jbtl.spi.progress.ContextEngine}.
 */
package io.jbtl.spi.progress;
