/**
 * Put, get and atomics over any provider: direct where the region is mapped, native where the transport has them, and
 * otherwise emulated with messages. Start at {@link io.jbtl.spi.onesided.RmaFastPath}, which queues what it cannot do
 * at once on an {@link io.jbtl.spi.onesided.RmaEndpoint}.
 */
package io.jbtl.spi.onesided;
