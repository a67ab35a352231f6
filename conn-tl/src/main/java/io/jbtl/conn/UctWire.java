package io.jbtl.conn;

import io.jbtl.uct.Ucs;
import io.jbtl.uct.Uct;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A helper endpoint: UCT's active messages to a peer's standing iface. */
final class UctWire implements Wire {
    private final Gates.Way way;
    private final MemorySegment buffer;
    private @Nullable UctEp ep;
    private boolean broken;

    /** All wires of a plane share {@code buffer}, which UCT has read by the time that a send returns. */
    UctWire(Gates.Way way, MemorySegment buffer) {
        this.way = way;
        this.buffer = buffer;
    }

    @Override
    public String domain() {
        return way.gate().md().name();
    }

    @Override
    public boolean trySend(byte[] datagram) {
        if (ep == null && !broken) {
            try {
                ep = way.iface()
                        .connect(
                                way.door().address().device(),
                                way.door().address().within());
            } catch (UctException e) {
                broken = true;
            }
        }
        if (ep == null) {
            return false;
        }
        buffer.copyFrom(MemorySegment.ofArray(datagram));
        return succeeded(ep.amBcopy(Gates.AM_ID, buffer.address(), datagram.length));
    }

    @Override
    public boolean isFlushed() {
        return ep == null || succeeded(ep.flush(Uct.FLUSH_FLAG_LOCAL, null));
    }

    private boolean succeeded(int status) {
        broken |= status < 0 && status != Ucs.ERR_NO_RESOURCE;
        return status == Ucs.OK;
    }

    @Override
    public boolean isBroken() {
        return broken || (ep != null && ep.state() != Ucs.OK);
    }

    @Override
    public void close() {
        if (ep != null) {
            ep.close();
        }
    }
}
