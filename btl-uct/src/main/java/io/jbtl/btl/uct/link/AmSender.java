package io.jbtl.btl.uct.link;

import io.jbtl.btl.uct.UctModule.Counter;
import io.jbtl.btl.uct.progress.ContextWorker;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.Uct;
import io.jbtl.uct.UctCompletion;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctMemory;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/**
 * Sends a link's records as UCT active messages, from one buffer. A record that UCT cannot take yet stays there, and
 * later ones join it, so that order holds and a claim can always be committed. Where each active message costs a system
 * call, the records of a burst are held on purpose.
 */
public final class AmSender {
    /** A send this soon after the last, with no progress between, is part of a burst. */
    private static final long BURST_NANOS = 20_000;

    private final Connection connection;
    private final ContextWorker worker;
    private final UctEp ep;
    private final long cookie;
    private final int batchBytes;
    private final long shortBytes;
    private final boolean coalesce;
    private final Arena arena = Arena.ofShared();
    private final long buffer;
    private final @Nullable UctMemory registration;
    private final UctCompletion completion;
    private int used = AmRecords.COOKIE;
    private int records;
    private long posted;
    private boolean lent;
    private boolean listed;
    private int lastRound = -1;
    private long lastSend;

    AmSender(Connection connection, ContextWorker worker, UctEp ep, long cookie, Limits limits) {
        this.connection = connection;
        this.worker = worker;
        this.ep = ep;
        this.cookie = cookie;
        batchBytes = limits.capacity() + AmRecords.AM_OVERHEAD;
        shortBytes = ep.iface().attr().has(Uct.IFACE_FLAG_AM_SHORT)
                ? Math.min(ep.iface().attr().am().maxShort(), batchBytes)
                : 0;
        coalesce = connection.module().plan().coalesce();
        long bytes = (long) Math.max(limits.capacity(), limits.maxSendSize()) + AmRecords.AM_OVERHEAD;
        buffer = arena.allocate(bytes, 64).address();
        registration = bytes > batchBytes ? ep.iface().md().register(buffer, bytes) : null;
        completion = ep.iface().worker().newCompletion();
        AmRecords.put(buffer, cookie);
    }

    /** Returns the address of the next record's payload, or {@link Link#REFUSED}. */
    long reserve(int length) {
        if ((lent || (records > 0 && (long) end() + AmRecords.HEAD + length > batchBytes)) && !flush()) {
            return Link.REFUSED;
        }
        return buffer + end() + AmRecords.HEAD;
    }

    private int end() {
        return (used + 7) & -8;
    }

    /** Accepts the record that was reserved last, whose payload has been written. */
    void commit(int tag, long header, int length) {
        writeHead(buffer + end(), tag, header, length);
        used = end() + AmRecords.HEAD + length;
        records++;
        if (coalesce && used < batchBytes && length < batchBytes / 2 && isBurst()) {
            hold();
            return;
        }
        if (!flush()) {
            hold();
        }
        if (coalesce) {
            lastRound = worker.round();
            lastSend = System.nanoTime();
        }
    }

    private static void writeHead(long address, int tag, long header, int length) {
        AmRecords.put(address, (long) tag << AmRecords.TAG_SHIFT | length);
        AmRecords.put(address + Long.BYTES, header);
    }

    private boolean isBurst() {
        if (lastRound != worker.round()) {
            return false;
        }
        long now = System.nanoTime();
        boolean burst = now - lastSend < BURST_NANOS;
        lastSend = now;
        return burst;
    }

    private void hold() {
        worker.noteHeld();
        if (!listed) {
            listed = true;
            connection.level().addHeld(this);
        }
    }

    /** Flushes, for the list of senders that hold something, and returns whether this one has left the list. */
    public boolean flushListed() {
        listed = !flush() && ep.state() == Ucs.OK;
        return !listed;
    }

    /** Hands UCT what is held, and returns whether the buffer is free. */
    boolean flush() {
        if (lent) {
            if (!completion.isDone()) {
                return false;
            }
            lent = false;
        }
        if (records == 0) {
            return true;
        }
        int status = post();
        if (status < 0) {
            refused(status);
            return false;
        }
        if (records > 1) {
            connection.module().count(Counter.BATCHES);
            lastSend = System.nanoTime(); // The time in UCT is no pause of the caller's.
        }
        posted++;
        records = 0;
        used = AmRecords.COOKIE;
        lent = status == Ucs.INPROGRESS;
        return !lent;
    }

    private int post() {
        if (used <= shortBytes) {
            return ep.amShort(AmRecords.AM_RECORDS, cookie, buffer + AmRecords.COOKIE, used - AmRecords.COOKIE);
        }
        if (used <= batchBytes || registration == null) {
            return ep.amBcopy(AmRecords.AM_RECORDS, buffer, used);
        }
        return postInPlace(
                buffer + AmRecords.AM_OVERHEAD, used - AmRecords.AM_OVERHEAD, registration.memh(), completion);
    }

    private int postInPlace(long address, int length, long memh, UctCompletion done) {
        return ep.amZcopy(AmRecords.AM_RECORDS, buffer, AmRecords.AM_OVERHEAD, address, length, memh, done);
    }

    /** Sends registered memory with UCT's zero-copy call, after all that is held, and returns UCT's status. */
    int sendInPlace(int tag, long header, long address, int length, long memh, UctCompletion done) {
        if (!flush()) {
            return Ucs.ERR_NO_RESOURCE;
        }
        writeHead(buffer + AmRecords.COOKIE, tag, header, length);
        int status = postInPlace(address, length, memh, done);
        if (status < 0) {
            refused(status);
        } else {
            posted++;
        }
        return status;
    }

    /** Ends the peer's sleep. If its queue is too full for this, it has reason enough to wake. */
    void wakePeer() {
        int status = shortBytes > 0
                ? ep.amShort(AmRecords.AM_WAKE, cookie, buffer, 0)
                : ep.amBcopy(AmRecords.AM_WAKE, buffer, AmRecords.COOKIE);
        if (status < 0) {
            refused(status);
        }
    }

    private void refused(int status) {
        if (status != Ucs.ERR_NO_RESOURCE) {
            connection.broke(status);
        }
    }

    /** Returns the number of active messages so far, counting the one that is held. */
    long accepted() {
        return posted + (records > 0 ? 1 : 0);
    }

    boolean holdsRecords() {
        return records > 0;
    }

    /** Frees the buffer. The endpoint has been closed. */
    void close() {
        records = 0;
        lent = false;
        if (registration != null) {
            registration.close();
        }
        arena.close();
    }
}
