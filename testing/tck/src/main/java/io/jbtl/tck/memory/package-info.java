/** A provider for tests, which needs no UCX. See {@link io.jbtl.tck.memory.MemoryComponent}. */
package io.jbtl.tck.memory;
