package io.jbtl.btl.nio.link;

import io.jbtl.memory.RawSegment;
import io.jbtl.ring.RingWriter;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.RemoteMemory;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The sending side of a link: into the peer's ring where there is one, and else into the stream. */
final class NioLink implements Link {
    private final NioConnection connection;
    private final Limits limits;

    /** Both are null until the link is ready and once it has stopped, and in between one is. */
    private @Nullable RingWriter ring;

    private @Nullable StreamWriter stream;

    /** The memory of whichever is in use. */
    private RawSegment memory = new RawSegment();

    private boolean ready;
    private boolean stopped;
    private int claimTag;
    private int claimLength;
    private long claimHeader;

    NioLink(NioConnection connection, Limits limits) {
        this.connection = connection;
        this.limits = limits;
    }

    void openRing(MemorySegment segment, Runnable wakeReader) {
        ready = true;
        memory = RawSegment.ofOwned(segment);
        ring = stopped ? null : new RingWriter(segment, wakeReader);
    }

    void openStream(StreamWriter writer) {
        ready = true;
        memory = writer.memory;
        stream = stopped ? null : writer;
    }

    void stop() {
        stopped = true;
        ring = null;
        stream = null;
    }

    @Override
    public Limits limits() {
        return limits;
    }

    @Override
    public Route route() {
        return connection.route();
    }

    @Override
    public boolean isReady() {
        return ready;
    }

    @Override
    public boolean trySendBytes(int tag, long header, Object array, long byteOffset, int length) {
        RingWriter writer = ring;
        if (writer != null && writer.tryWrite(tag, header, array, byteOffset, length)) {
            return true;
        }
        long at = tryClaim(tag, header, length);
        if (at == REFUSED) {
            return false;
        }
        memory.putBytes(at, array, byteOffset, length);
        commit();
        return true;
    }

    @Override
    public boolean trySend(int tag, long header, MemorySegment data, long offset, int length) {
        long at = tryClaim(tag, header, length);
        if (at == REFUSED) {
            return false;
        }
        memory.put(at, data, offset, length);
        commit();
        return true;
    }

    @Override
    public boolean trySend(int tag, long header, long word) {
        long at = tryClaim(tag, header, Long.BYTES);
        if (at == REFUSED) {
            return false;
        }
        memory.putLong(at, word);
        commit();
        return true;
    }

    @Override
    public long tryClaim(int tag, long header, int length) {
        claimTag = tag;
        claimHeader = header;
        claimLength = length;
        RingWriter writer = ring;
        if (writer == null) {
            return stream == null ? REFUSED : stream.reserve(length);
        }
        long at = writer.tryClaim(length);
        return at != RingWriter.REFUSED ? at : writer.claim(length);
    }

    @Override
    public MemorySegment claimed() {
        return memory.segment();
    }

    @Override
    public void commit() {
        if (ring != null) {
            ring.commit(claimTag, claimHeader, claimLength);
        } else if (stream != null) {
            stream.commit(claimTag, claimHeader, claimLength);
        }
    }

    @Override
    public void abort() {
        // Nothing counts until it is committed.
    }

    @Override
    public Optional<RemoteMemory> attach(byte[] grant, long size) {
        return stopped || grant.length == 0 ? Optional.empty() : connection.attach(grant, size);
    }

    @Override
    public void abandon(PeerException cause) {
        connection.abandon();
    }

    /** Returns a number that changes with what is written into the ring. */
    long ringPosition() {
        return ring == null ? 0 : ring.position();
    }

    void prepareForBurst() {
        if (ring != null) {
            ring.prepareForBurst();
        }
    }
}
