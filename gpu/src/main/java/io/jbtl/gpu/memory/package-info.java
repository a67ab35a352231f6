/** The CUDA driver, and the memory that producers and the proxy share. Start at {@link io.jbtl.gpu.memory.Cuda}. */
package io.jbtl.gpu.memory;
