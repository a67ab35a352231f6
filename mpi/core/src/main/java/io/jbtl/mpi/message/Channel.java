package io.jbtl.mpi.message;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The traffic with one rank at one level: credit in both directions, and what waits out back-pressure. Envelopes and
 * control messages keep their order in one queue, and go ahead of bulk data.
 */
final class Channel extends Node {
    /** Bulk data pauses after this much, so that what arrives is handled in between. */
    private static final int BURST_BYTES = 64 << 10;

    final Endpoint endpoint;
    final int rank;
    final int eagerLimit;

    /** The accepted offers of the peer, in the order in which their data comes. */
    final Chain<Inflow> inflows = new Chain<>();

    boolean scheduled;

    /** The sends that have been offered and are not done. */
    int offered;

    /** The reads of the peer's regions that are under way. */
    int reads;

    private final Engine engine;
    private final List<@Nullable Remote> remotes = new ArrayList<>();
    private final Chain<Node> queue = new Chain<>();
    private final Chain<Send> streams = new Chain<>();
    private final long returnAt;
    private long credit;
    private long owed;
    private @Nullable BtlException end;

    Channel(Engine engine, Endpoint endpoint, long credit) {
        this.engine = engine;
        this.endpoint = endpoint;
        this.rank = endpoint.rank();
        this.eagerLimit = endpoint.eagerLimit();
        this.credit = credit;
        this.returnAt = credit / 8;
    }

    /** Sends a whole message now, if its size, the credit and the transport allow that. */
    boolean trySendNow(long address, TypedBuffer data, long offset, long length) {
        if (!isEager(length) || !queue.isEmpty() || end != null) {
            return false;
        }
        try {
            return trySendEager(address, data, offset, (int) length);
        } catch (PeerException e) {
            end(e);
            return false;
        }
    }

    boolean isEager(long length) {
        return length <= eagerLimit && length + Wire.EAGER_OVERHEAD <= credit;
    }

    boolean trySendEager(long address, TypedBuffer data, long offset, int length) {
        if (!data.trySend(endpoint, Wire.EAGER, address, offset, length)) {
            return false;
        }
        credit -= length + Wire.EAGER_OVERHEAD;
        return true;
    }

    long credit() {
        return credit;
    }

    void addCredit(long amount) {
        credit += amount;
    }

    /** Notes that a message of the peer's takes up no memory here any more. */
    void release(int cost) {
        owed += cost;
        if (owed > returnAt) {
            returnCredit();
        }
    }

    void returnCredit() {
        long amount = owed;
        if (amount != 0) {
            owed = 0;
            control(Wire.CREDIT, 0, amount);
        }
    }

    /** Sends a control message, in order with the envelopes. */
    void control(int tag, long header, long word) {
        try {
            if (end == null && !(queue.isEmpty() && tryControl(tag, header, word))) {
                enqueue(new Control(tag, header, word));
            }
        } catch (PeerException e) {
            end(e);
        }
    }

    boolean tryControl(int tag, long header, long word) {
        return !endpoint.trySend(tag, header, word).shouldRetry();
    }

    /** Sends the key of a region unless the peer has it, and returns whether it has it now. */
    boolean tryAnnounce(Exposed.Entry entry) {
        if (!entry.told().contains(this)) {
            byte[] key = entry.region().key();
            if (endpoint.trySend(Wire.REGION, entry.id(), key, 0, key.length).shouldRetry()) {
                return false;
            }
            entry.told().add(this);
        }
        return true;
    }

    /** Takes the key of one of the peer's regions, in place of a freed one with the same id. */
    void announced(int id, byte[] key) {
        remotes.addAll(Collections.nCopies(Math.max(0, id + 1 - remotes.size()), null));
        Remote freed = remotes.set(id, null);
        if (freed != null) {
            freed.region.close();
        }
        try {
            remotes.set(id, new Remote(endpoint.unpack(key)));
        } catch (PeerException e) {
            end(e);
        }
    }

    @Nullable
    Remote remote(int id) {
        return id >= 0 && id < remotes.size() ? remotes.get(id) : null;
    }

    /** Sends a message now if nothing is ahead of it, and otherwise in progress. */
    <T extends Node & Outgoing> void submit(T message) {
        try {
            if (end == null && queue.isEmpty() && message.emit()) {
                message.emitted();
                return;
            }
        } catch (PeerException e) {
            end(e);
        }
        if (end != null) {
            message.fail(end);
        } else {
            enqueue(message);
        }
    }

    private void enqueue(Node message) {
        queue.add(message);
        engine.channels.schedule(this);
    }

    void dequeue(Send send) {
        queue.remove(send);
    }

    /** Starts to send the data of an accepted offer. */
    void stream(Send send) {
        streams.add(send);
        engine.channels.schedule(this);
    }

    /** Sends what the transport takes, and returns whether that was anything. */
    boolean flush() {
        boolean worked = false;
        try {
            for (Node next; (next = queue.first()) != null; worked = true) {
                if (!((Outgoing) next).emit()) {
                    return worked;
                }
                queue.remove(next);
                ((Outgoing) next).emitted();
            }
            return pump() || worked;
        } catch (PeerException e) {
            end(e);
            return true;
        }
    }

    private boolean pump() {
        int total = 0;
        for (Send send; total < BURST_BYTES && (send = streams.first()) != null; ) {
            int bytes = send.pump();
            if (bytes == 0) {
                break;
            }
            total += bytes;
            if (send.isPumped()) {
                streams.remove(send);
                send.streamed();
            }
        }
        return total != 0;
    }

    boolean hasQueued() {
        return !queue.isEmpty() || !streams.isEmpty();
    }

    /** Returns whether closing now would cut a transfer short. */
    boolean isBusy() {
        return end == null && (hasQueued() || offered != 0 || reads != 0 || !inflows.isEmpty());
    }

    /** Returns why nothing more can pass, or null. */
    @Nullable
    BtlException ending() {
        return end;
    }

    void noticeClose() {
        if (end == null && endpoint.state() == Endpoint.State.CLOSED) {
            end(PeerException.closed(rank));
        }
    }

    /** Fails all that needs the peer. What it has delivered in full can still be received. */
    void end(BtlException cause) {
        if (end != null) {
            return;
        }
        end = cause;
        for (Node message; (message = queue.poll()) != null; ) {
            ((Outgoing) message).fail(cause);
        }
        for (Send send; (send = streams.poll()) != null; ) {
            send.fail(cause);
        }
        for (Inflow inflow; (inflow = inflows.poll()) != null; ) {
            inflow.fail(cause);
        }
        if (offered != 0) {
            engine.offers.failAll(this, cause);
        }
        engine.mailboxes.failReceives(receive -> receive.isFrom(rank, endpoint.level()), cause);
    }

    /** A control message that met back-pressure. */
    private final class Control extends Node implements Outgoing {
        private final int tag;
        private final long header;
        private final long word;

        Control(int tag, long header, long word) {
            this.tag = tag;
            this.header = header;
            this.word = word;
        }

        @Override
        public boolean emit() {
            return tryControl(tag, header, word);
        }

        @Override
        public void emitted() {}

        @Override
        public void fail(BtlException cause) {}
    }
}
