/**
 * Loads, stores and copies on the data path. Start at {@link io.jbtl.memory.RawSegment}; {@link
 * io.jbtl.memory.ArrayBytes} treats any primitive array as bytes.
 */
package io.jbtl.memory;
