package io.jbtl.proxy;

import io.jbtl.proxy.progress.ProxyState;
import io.jbtl.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** A proxy's open regions by address, so that any slice of one is used in place. Any thread may use it. */
final class RegionIndex {
    private final ProxyState state;
    private final ConcurrentSkipListMap<Long, ProxyRegion> open = new ConcurrentSkipListMap<>();

    RegionIndex(ProxyState state) {
        this.state = state;
    }

    ProxyState state() {
        return state;
    }

    ProxyRegion add(Region region) {
        ProxyRegion added = new ProxyRegion(this, region);
        open.put(region.segment().address(), added);
        return added;
    }

    void remove(ProxyRegion region) {
        open.remove(region.segment().address(), region);
    }

    /** Returns the region that holds all of {@code segment}, if there is one. */
    @Nullable
    ProxyRegion holding(MemorySegment segment) {
        var below = segment.isNative() ? open.floorEntry(segment.address()) : null;
        if (below == null) {
            return null;
        }
        long end = segment.address() - below.getKey() + segment.byteSize();
        return end <= below.getValue().segment().byteSize() ? below.getValue() : null;
    }
}
