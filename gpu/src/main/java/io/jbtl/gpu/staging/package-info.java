/** How bytes and additions reach a peer's device memory. Start at {@link io.jbtl.gpu.staging.DeviceProtocol}. */
package io.jbtl.gpu.staging;
