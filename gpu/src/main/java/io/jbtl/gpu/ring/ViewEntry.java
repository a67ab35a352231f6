package io.jbtl.gpu.ring;

import io.jbtl.gpu.memory.DeviceMemory;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import org.jspecify.annotations.Nullable;

/** One region of a view, as the proxy's threads know it. Immutable. */
public sealed interface ViewEntry {
    long size();

    /** A region of this rank's, which puts read. Exactly one of the two kinds of memory is there. */
    record Local(long size, @Nullable Region host, @Nullable DeviceMemory device) implements ViewEntry {}

    /**
     * A peer's region, which only the thread of its ring uses.
     *
     * @param host null for device memory, which has an id
     * @param counters whether commands may add to it
     */
    record Remote(long size, NativeRing ring, @Nullable RemoteRegion host, long id, boolean counters)
            implements ViewEntry {}
}
