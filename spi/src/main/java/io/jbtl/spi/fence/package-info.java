/**
 * Fences and flushes: the order of an endpoint's operations across its lanes. Start at {@link
 * io.jbtl.spi.fence.FenceQueue}.
 */
package io.jbtl.spi.fence;
