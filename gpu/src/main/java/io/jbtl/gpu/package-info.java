/** The API through which GPU kernels and native threads use the proxy. Start at {@link io.jbtl.gpu.DeviceProxy}. */
package io.jbtl.gpu;
