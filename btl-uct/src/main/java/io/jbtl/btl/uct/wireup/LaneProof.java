package io.jbtl.btl.uct.wireup;

import io.jbtl.btl.uct.link.AmRecords;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.Uct;
import io.jbtl.uct.UctCompletion;
import io.jbtl.uct.UctEp;

/**
 * Proves that a connected endpoint reaches its peer, with an empty message and a flush. An adapter acknowledges that
 * with no help from the peer's threads. Only the thread that is in the context may use it.
 */
public final class LaneProof {
    private final UctEp ep;
    private final UctCompletion flushed;
    private int status = Ucs.ERR_NO_RESOURCE;
    private boolean sent;

    public LaneProof(UctEp ep) {
        this.ep = ep;
        flushed = ep.iface().worker().newCompletion();
    }

    /** Returns {@link Ucs#OK}, {@link Ucs#INPROGRESS}, or the error. The caller makes the worker's progress. */
    public int advance() {
        if (status == Ucs.ERR_NO_RESOURCE && !sent) {
            status = ep.amShort(AmRecords.AM_WAKE, 0, 0, 0);
            sent = status == Ucs.OK;
            status = sent ? Ucs.ERR_NO_RESOURCE : status;
        }
        if (status == Ucs.ERR_NO_RESOURCE && sent) {
            status = ep.flush(Uct.FLUSH_FLAG_LOCAL, flushed);
        }
        if (status == Ucs.INPROGRESS && flushed.isDone()) {
            status = flushed.status();
        }
        return ep.state() != Ucs.OK ? ep.state() : status == Ucs.ERR_NO_RESOURCE ? Ucs.INPROGRESS : status;
    }
}
