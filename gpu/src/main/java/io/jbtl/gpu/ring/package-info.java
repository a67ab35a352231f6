/**
 * The command rings and the tables of views, as {@code jbtl_device.h} has them, and their consumer. Start at {@link
 * io.jbtl.gpu.ring.NativeRing}.
 */
package io.jbtl.gpu.ring;
