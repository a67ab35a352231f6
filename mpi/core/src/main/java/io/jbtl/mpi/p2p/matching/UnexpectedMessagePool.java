package io.jbtl.mpi.p2p.matching;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.Counters;
import io.jbtl.mpi.p2p.protocol.MessageHeaders;
import io.jbtl.mpi.p2p.rendezvous.RendezvousReceive;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.Fragment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Reuses unexpected messages, by the power of two of their room, and rendezvous receives. It keeps a bounded amount of
 * each.
 */
public final class UnexpectedMessagePool {
    private static final long MAX_SPARE_BYTES = 8 << 20;
    private static final int OBJECT_BYTES = 160;
    private static final int MAX_SPARE_RENDEZVOUS = 1024;

    private final Counters counters;
    private final @Nullable UnexpectedMessage[] spare = new UnexpectedMessage[Integer.SIZE + 1];
    private final ArrayDeque<RendezvousReceive> incoming = new ArrayDeque<>();
    private long spareBytes;
    private long heldBytes;

    public UnexpectedMessagePool(Counters counters) {
        this.counters = counters;
    }

    /** Returns an unexpected message with a copy of a fragment's bytes from {@code at} on. */
    public UnexpectedMessage hold(int kind, Fragment fragment, int at, long length, long word) {
        int bytes = fragment.length() - at;
        int reserved = kind == MessageHeaders.LONG_EAGER ? (int) length : bytes;
        int shelf = shelf(reserved);
        UnexpectedMessage message = spare[shelf];
        if (message == null) {
            message = new UnexpectedMessage(reserved == 0 ? TypedBuffer.EMPTY : TypedBuffer.allocate(1L << shelf));
        } else {
            spare[shelf] = message.newer;
            message.newer = null;
            spareBytes -= message.data.bytes() + OBJECT_BYTES;
        }
        message.data.take(0, fragment, at, bytes);
        message.kind = kind;
        message.source = fragment.source();
        message.level = fragment.endpoint().level();
        message.tag = MessageHeaders.tag(fragment.header());
        message.held = bytes;
        message.reserved = reserved;
        message.failure = null;
        message.length = length;
        message.word = word;
        message.firstWord = MessageHeaders.firstWord(kind, fragment);
        message.regionOffset = kind == MessageHeaders.RTS ? fragment.getLong(MessageHeaders.RTS_REGION_OFFSET) : 0;
        heldBytes += reserved;
        counters.add(Counter.UNEXPECTED_MESSAGES, 1);
        counters.raise(Counter.UNEXPECTED_BYTES_PEAK, heldBytes);
        return message;
    }

    public void recycle(UnexpectedMessage message) {
        heldBytes -= message.reserved;
        long bytes = message.data.bytes() + OBJECT_BYTES;
        if (spareBytes + bytes <= MAX_SPARE_BYTES) {
            int shelf = shelf(message.reserved);
            spareBytes += bytes;
            message.newer = spare[shelf];
            spare[shelf] = message;
        }
    }

    private static int shelf(int bytes) {
        return bytes == 0 ? 0 : Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(bytes, Long.BYTES) - 1);
    }

    public RendezvousReceive rendezvous(ProgressEngine engine) {
        RendezvousReceive rendezvous = incoming.pollLast();
        return rendezvous != null ? rendezvous : new RendezvousReceive(engine);
    }

    public void recycle(RendezvousReceive rendezvous) {
        if (incoming.size() < MAX_SPARE_RENDEZVOUS) {
            incoming.add(rendezvous);
        }
    }
}
