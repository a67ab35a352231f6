package io.jbtl.mpi.p2p.rendezvous;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.RemoteRegion;
import org.jspecify.annotations.Nullable;

/** A peer's region, from which this rank may read the data of a rendezvous itself. */
public final class RdmaPeerRegion {
    public final RemoteRegion region;
    private boolean granted;
    private @Nullable TypedBuffer mapping;

    public RdmaPeerRegion(RemoteRegion region) {
        this.region = region;
    }

    /** Returns whether these bytes can be read now. If not, fragments carry them, or report what is wrong. */
    public boolean isReadable(long offset, long bytes) {
        try {
            if (offset < 0 || bytes > region.size() - offset || !region.isReady()) {
                return false;
            }
            if (!granted) {
                mapping = region.mapping().map(TypedBuffer::of).orElse(null);
                granted = true;
            }
            return true;
        } catch (BtlException revoked) {
            return false;
        }
    }

    /** Returns the region itself, if this process can map it. */
    public @Nullable TypedBuffer mapping() {
        return mapping;
    }
}
