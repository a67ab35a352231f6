package io.jbtl.btl.uct;

import io.jbtl.spi.PeerException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.RemoteMemory;
import io.jbtl.spi.provider.Transfer;
import io.jbtl.uct.RawMemory;
import io.jbtl.uct.UctException;
import io.jbtl.uct.UctRkey;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The sending side of a link: into the peer's ring where there is one and the message fits, and else through UCT. */
final class UctLink implements Link {
    /** A record of the provider's own that found no room. */
    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record Owed(int tag, long header, byte[] payload) {}

    private final Connection connection;
    private final Limits limits;
    private final ArrayDeque<Owed> owed = new ArrayDeque<>(2);

    /** Null until the link is ready, and once it takes no more. */
    private @Nullable Outbox outbox;

    private @Nullable RingWriter ring;
    private @Nullable UctRkey mapping;

    /** The number of active messages that the ring's reader has been told to wait for. */
    private long marked;

    private boolean stopped;
    private boolean inRing;
    private int claimTag;
    private int claimLength;
    private long claimHeader;

    UctLink(Connection connection, Limits limits) {
        this.connection = connection;
        this.limits = limits;
    }

    void open(Outbox outbox) {
        if (!stopped) {
            this.outbox = outbox;
        }
    }

    /** Refuses every later send. */
    void stop() {
        stopped = true;
        outbox = null;
        owed.clear();
        if (ring != null) {
            ring.pause();
        }
    }

    /** Returns the outbox, after making later ring records wait for what goes through it, or null if it is shut. */
    @Nullable
    Outbox outboxInOrder() {
        if (ring != null) {
            ring.pause();
        }
        return outbox;
    }

    @Override
    public Limits limits() {
        return limits;
    }

    @Override
    public Route route() {
        return connection.route(ring != null);
    }

    @Override
    public boolean isReady() {
        return connection.isReady();
    }

    @Override
    public boolean trySend(int tag, long header, byte[] data, int offset, int length) {
        return length == Long.BYTES
                ? trySend(tag, header, Records.wordAt(data, offset))
                : tryCopy(tag, header, data, offset, length);
    }

    @Override
    public boolean trySend(int tag, long header, long word) {
        RingWriter writer = ring;
        if (writer != null && writer.tryWord(tag, header, word)) {
            wakeSleeper(writer);
            return true;
        }
        long record = reserveSlowly(Long.BYTES);
        if (record == REFUSED) {
            return false;
        }
        Records.put(record + Records.HEAD, word);
        publish(tag, header, Long.BYTES);
        return true;
    }

    private boolean tryCopy(int tag, long header, byte[] data, int offset, int length) {
        long record = reserve(length);
        if (record == REFUSED) {
            return false;
        }
        MemorySegment.copy(data, offset, RawMemory.ALL, ValueLayout.JAVA_BYTE, record + Records.HEAD, length);
        publish(tag, header, length);
        return true;
    }

    @Override
    public boolean trySend(int tag, long header, MemorySegment data, long offset, int length) {
        long record = reserve(length);
        if (record == REFUSED) {
            return false;
        }
        Records.copy(data, offset, record + Records.HEAD, length);
        publish(tag, header, length);
        return true;
    }

    @Override
    public boolean trySend(int tag, long header, Memory data, long offset, int length, Transfer transfer) {
        if (outbox == null || !connection.oneSided().sendsInPlace(length)) {
            return Link.super.trySend(tag, header, data, offset, length, transfer);
        }
        Outbox out = Objects.requireNonNull(outboxInOrder());
        return connection.oneSided().trySendInPlace(out, tag, header, data, offset, length, transfer);
    }

    /** A link that has stopped is about to end, and its operations then fail whatever their path. */
    @Override
    public Optional<RemoteMemory> attach(byte[] grant, long size) {
        return outbox == null
                ? Optional.empty()
                : Optional.of(connection.oneSided().attach(grant, size));
    }

    @Override
    public long tryClaim(int tag, long header, int length) {
        long record = reserve(length);
        claimTag = tag;
        claimHeader = header;
        claimLength = length;
        return record == REFUSED ? REFUSED : record + Records.HEAD;
    }

    @Override
    public MemorySegment claimed() {
        return RawMemory.ALL;
    }

    @Override
    public void commit() {
        publish(claimTag, claimHeader, claimLength);
    }

    @Override
    public void abort() {
        // Nothing counts until it is published.
    }

    private long reserve(int length) {
        RingWriter writer = ring;
        if (writer != null) {
            long record = writer.reserveQuickly(length);
            if (record != REFUSED) {
                return record;
            }
        }
        return reserveSlowly(length);
    }

    private long reserveSlowly(int length) {
        Outbox out = outbox;
        RingWriter writer = ring;
        if (out == null || connection.isCongested()) {
            return REFUSED;
        }
        inRing = writer != null && writer.fits(length);
        if (writer == null || !inRing) {
            outboxInOrder();
            return out.reserve(length);
        }
        if (marked != out.accepted()) {
            // Flushed first, or a later large message could join the held one and pass this record.
            if (!out.flush() || writer.reserve(0) == REFUSED) {
                writer.pause();
                return REFUSED;
            }
            marked = out.accepted();
            writer.publish(Records.MARK, marked, 0);
        }
        long record = writer.reserve(length);
        if (record == REFUSED && writer.takeSleeper()) { // It has yet to read a mark or a wrap.
            out.wakePeer();
        }
        return record;
    }

    private void publish(int tag, long header, int length) {
        RingWriter writer = ring;
        if (inRing && writer != null) {
            writer.publish(tag, header, length);
            wakeSleeper(writer);
        } else if (outbox != null) {
            outbox.commit(tag, header, length);
        }
    }

    private void wakeSleeper(RingWriter writer) {
        if (writer.takeSleeper() && outbox != null) {
            outbox.wakePeer();
        }
    }

    void prepareForBurst() {
        if (ring != null) {
            ring.prepareForBurst();
        }
    }

    /** Returns a number that changes with what is sent. */
    long sent() {
        return (ring == null ? 0 : ring.position()) + (outbox == null ? 0 : outbox.accepted());
    }

    /** Sends a record of the provider's own, in order, as soon as there is room. */
    void owe(int tag, long header, byte[] payload) {
        if (!stopped) {
            owed.add(new Owed(tag, header, payload));
            if (!payOwed()) {
                connection.needAttention();
            }
        }
    }

    /** Returns whether nothing is owed any more. */
    boolean payOwed() {
        for (Owed next; (next = owed.peek()) != null; owed.poll()) {
            if (!trySend(next.tag(), next.header(), next.payload(), 0, next.payload().length)) {
                return false;
            }
        }
        return true;
    }

    /** Maps the ring that the peer offers. If that cannot be done, the link goes on through UCT. */
    void enterRing(byte[] description) {
        RingOffer offer = RingOffer.decode(description).orElse(null);
        if (offer == null || mapping != null) {
            connection.broke("its offer of a ring was damaged");
            return;
        }
        try {
            mapping = connection.module().md().unpack(offer.key());
            long base = mapping.ptr(offer.address());
            if (base != 0) {
                ring = new RingWriter(base, offer.size());
                marked = -1;
            }
        } catch (UctException e) {
            connection.site().job().trace(10, () -> "no ring to " + connection.peer() + ": " + e.getMessage());
        }
    }

    /** Leaves the ring, and tells the reader, behind all that is in it. */
    void returnRing() {
        unmap();
        owe(Records.RING_RETURN, 0, new byte[0]);
    }

    void unmap() {
        ring = null;
        if (mapping != null) {
            mapping.close();
            mapping = null;
        }
    }

    @Override
    public void abandon(PeerException cause) {
        connection.abandon();
    }
}
