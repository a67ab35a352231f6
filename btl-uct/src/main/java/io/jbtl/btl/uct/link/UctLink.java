package io.jbtl.btl.uct.link;

import io.jbtl.btl.uct.rail.LinkRails;
import io.jbtl.btl.uct.ring.RingOffer;
import io.jbtl.discovery.params.BtlFlag;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.ring.RingLayout;
import io.jbtl.ring.RingWriter;
import io.jbtl.spi.BtlException;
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
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The sending side of a link: into the peer's ring where there is one and the message fits, and else through UCT. */
public final class UctLink implements Link {
    /** A record of the provider's own that found no room. */
    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record ControlRecord(int tag, long header, byte[] payload) {}

    private final Connection connection;
    private final Limits limits;
    private final ArrayDeque<ControlRecord> pendingControl = new ArrayDeque<>(2);

    /** Null until the link is ready, and once it takes no more. */
    private @Nullable AmSender amSender;

    private @Nullable RingWriter ring;
    private long ringAddress;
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

    void open(AmSender amSender) {
        if (!stopped) {
            this.amSender = amSender;
        }
    }

    /** Refuses every later send. */
    void stop() {
        stopped = true;
        amSender = null;
        pendingControl.clear();
        if (ring != null) {
            ring.pause();
        }
    }

    /** Makes later ring records wait for the next active message, and returns its sender, or null once stopped. */
    @Nullable
    AmSender amSenderInOrder() {
        if (ring != null) {
            ring.pause();
        }
        return amSender;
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
    public boolean trySendBytes(int tag, long header, Object array, long byteOffset, int length) {
        RingWriter writer = ring;
        return (writer != null && writer.tryWrite(tag, header, array, byteOffset, length))
                || sendBytesSlowly(tag, header, array, byteOffset, length);
    }

    private boolean sendBytesSlowly(int tag, long header, Object array, long byteOffset, int length) {
        long payload = reserveSlowly(length);
        if (payload == REFUSED) {
            return false;
        }
        AmRecords.MEMORY.putBytes(payload, array, byteOffset, length);
        publish(tag, header, length);
        return true;
    }

    @Override
    public boolean trySend(int tag, long header, long word) {
        RingWriter writer = ring;
        if (writer != null && writer.tryWrite(tag, header, word)) {
            return true;
        }
        long payload = reserveSlowly(Long.BYTES);
        if (payload == REFUSED) {
            return false;
        }
        AmRecords.put(payload, word);
        publish(tag, header, Long.BYTES);
        return true;
    }

    @Override
    public boolean trySend(int tag, long header, MemorySegment data, long offset, int length) {
        long payload = reserve(length);
        if (payload == REFUSED) {
            return false;
        }
        AmRecords.MEMORY.put(payload, data, offset, length);
        publish(tag, header, length);
        return true;
    }

    @Override
    public boolean trySend(int tag, long header, Memory data, long offset, int length, Transfer transfer) {
        if (amSender == null || !connection.oneSided().sendsInPlace(length)) {
            return Link.super.trySend(tag, header, data, offset, length, transfer);
        }
        AmSender out = Objects.requireNonNull(amSenderInOrder());
        return connection.oneSided().trySendInPlace(out, tag, header, data, offset, length, transfer);
    }

    @Override
    public boolean prefersPuts() {
        if (amSender == null) {
            return false;
        }
        ModulePlan plan = connection.module().plan();
        return (plan.md().isVerbs() && plan.rdma().has(BtlFlag.PUT)) || LinkRails.arePossible(connection);
    }

    /** A link that has stopped is about to end, and its operations then fail whatever their path. */
    @Override
    public Optional<RemoteMemory> attach(byte[] grant, long size) {
        return amSender == null
                ? Optional.empty()
                : Optional.of(connection.oneSided().attach(grant, size));
    }

    @Override
    public long tryClaim(int tag, long header, int length) {

        claimTag = tag;
        claimHeader = header;
        claimLength = length;
        return reserve(length);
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

    /** Returns the address at which to write a payload, or {@link #REFUSED}. */
    private long reserve(int length) {
        RingWriter writer = ring;
        long offset = writer == null ? RingWriter.REFUSED : writer.tryClaim(length);
        if (offset == RingWriter.REFUSED) {
            return reserveSlowly(length);
        }
        inRing = true;
        return ringAddress + offset;
    }

    private long reserveSlowly(int length) {
        AmSender out = amSender;
        RingWriter writer = ring;
        if (out == null || connection.isCongested()) {
            return REFUSED;
        }
        inRing = writer != null && writer.fits(length);
        if (writer == null || !inRing) {
            amSenderInOrder();
            return out.reserve(length);
        }
        if (marked != out.accepted()) {
            // Flushed first, or a later large message could join the held one and pass this record.
            if (!out.flush() || !writer.tryMark(out.accepted())) {
                writer.pause();
                return REFUSED;
            }
            marked = out.accepted();
        }
        long offset = writer.claim(length);
        return offset == RingWriter.REFUSED ? REFUSED : ringAddress + offset;
    }

    private void publish(int tag, long header, int length) {
        RingWriter writer = ring;
        if (inRing && writer != null) {
            writer.commit(tag, header, length);
        } else if (amSender != null) {
            amSender.commit(tag, header, length);
        }
    }

    private void wakeReader() {
        if (amSender != null) {
            amSender.wakePeer();
        }
    }

    void prepareForBurst() {
        if (ring != null) {
            ring.prepareForBurst();
        }
    }

    /** Returns a number that changes with what is sent. */
    long sent() {
        return (ring == null ? 0 : ring.position()) + (amSender == null ? 0 : amSender.accepted());
    }

    /** Sends a record of the provider's own, in order, as soon as there is room. */
    public void sendControl(int tag, long header, byte[] payload) {
        if (!stopped) {
            pendingControl.add(new ControlRecord(tag, header, payload));
            if (!flushControl()) {
                connection.needAttention();
            }
        }
    }

    /** Sends the waiting control records, and returns whether none is left. */
    boolean flushControl() {
        for (ControlRecord next; (next = pendingControl.peek()) != null; pendingControl.poll()) {
            if (!trySend(next.tag(), next.header(), next.payload(), 0, next.payload().length)) {
                return false;
            }
        }
        return true;
    }

    /** Maps the ring that the peer offers. If that cannot be done, the link goes on through UCT. */
    void enterRing(byte[] description) {
        if (mapping != null) {
            connection.broke("it offered a second ring");
            return;
        }
        try {
            RingOffer offer = RingOffer.decode(description);
            mapping = connection.module().md().unpack(offer.key());
            ringAddress = mapping.ptr(offer.address());
            if (ringAddress != 0) {
                ring = new RingWriter(
                        RawMemory.ALL.asSlice(ringAddress, RingLayout.memoryBytes(offer.size())), this::wakeReader);
                marked = -1;
            }
        } catch (BtlException e) {
            connection.broke(String.valueOf(e.getMessage()));
        } catch (UctException e) {
            connection.shared().job().trace(10, () -> "no ring to " + connection.peer() + ": " + e.getMessage());
        }
    }

    /** Leaves the ring, and tells the reader, behind all that is in it. */
    void returnRing() {
        unmap();
        sendControl(AmRecords.RING_RETURN, 0, new byte[0]);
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
