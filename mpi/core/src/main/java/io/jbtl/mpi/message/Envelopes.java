package io.jbtl.mpi.message;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.Counters;
import io.jbtl.spi.Fragment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Reuses envelopes, by the power of two of their room, and inflows. It keeps a bounded amount of each. */
final class Envelopes {
    private static final long MAX_SPARE_BYTES = 8 << 20;
    private static final int ENVELOPE_BYTES = 160;
    private static final int MAX_SPARE_INFLOWS = 1024;

    private final Counters counters;
    private final @Nullable Envelope[] spare = new Envelope[Integer.SIZE + 1];
    private final ArrayDeque<Inflow> inflows = new ArrayDeque<>();
    private long spareBytes;
    private long heldBytes;

    Envelopes(Counters counters) {
        this.counters = counters;
    }

    /** Returns an envelope with a copy of a fragment's bytes from {@code at} on. */
    Envelope hold(int kind, Fragment fragment, int at, long length, long word) {
        int bytes = fragment.length() - at;
        int shelf = shelf(bytes);
        Envelope envelope = spare[shelf];
        if (envelope == null) {
            envelope = new Envelope(bytes == 0 ? TypedBuffer.EMPTY : TypedBuffer.allocate(1L << shelf));
        } else {
            spare[shelf] = envelope.newer;
            envelope.newer = null;
            spareBytes -= envelope.data.bytes() + ENVELOPE_BYTES;
        }
        envelope.data.take(0, fragment, at, bytes);
        envelope.kind = kind;
        envelope.source = fragment.source();
        envelope.level = fragment.endpoint().level();
        envelope.tag = Wire.tag(fragment.header());
        envelope.held = bytes;
        envelope.length = length;
        envelope.word = word;
        envelope.firstWord = Wire.firstWord(kind, fragment);
        envelope.regionOffset = kind == Wire.OFFER ? fragment.getLong(Wire.OFFER_REGION_OFFSET) : 0;
        heldBytes += bytes;
        counters.add(Counter.UNEXPECTED_MESSAGES, 1);
        counters.raise(Counter.UNEXPECTED_BYTES_PEAK, heldBytes);
        return envelope;
    }

    void recycle(Envelope envelope) {
        heldBytes -= envelope.held;
        long bytes = envelope.data.bytes() + ENVELOPE_BYTES;
        if (spareBytes + bytes <= MAX_SPARE_BYTES) {
            int shelf = shelf(envelope.held);
            spareBytes += bytes;
            envelope.newer = spare[shelf];
            spare[shelf] = envelope;
        }
    }

    private static int shelf(int bytes) {
        return bytes == 0 ? 0 : Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(bytes, Long.BYTES) - 1);
    }

    Inflow inflow(Engine engine) {
        Inflow inflow = inflows.pollLast();
        return inflow != null ? inflow : new Inflow(engine);
    }

    void recycle(Inflow inflow) {
        if (inflows.size() < MAX_SPARE_INFLOWS) {
            inflows.add(inflow);
        }
    }
}
