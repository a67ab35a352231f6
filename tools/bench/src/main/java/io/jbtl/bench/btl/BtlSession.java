package io.jbtl.bench.btl;

import io.jbtl.bench.harness.BenchSession;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;

/** The BTL level: context 0, and the endpoint to the other rank or, in a job of one, to this rank. */
final class BtlSession implements BenchSession {
    /** Trials may use the tags below this one. */
    private static final int MAX_TAG = 199;

    private static final byte[] EMPTY = {};

    final Btl btl;
    final Context context;
    final Endpoint peer;

    /** The peer may be one call of max ahead. */
    private final long[] peerValues = new long[2];

    private int arrived;
    private int taken;

    BtlSession() {
        btl = Btl.open();
        context = btl.context(0);
        context.onReceive(MAX_TAG, fragment -> peerValues[arrived++ & 1] = fragment.header());
        peer = context.endpoint((btl.rank() + 1) % btl.size());
    }

    /** Whether this rank starts each exchange. A lone rank both initiates and responds. */
    boolean initiates() {
        return rank() == 0;
    }

    boolean responds() {
        return rank() == size() - 1;
    }

    @Override
    public int rank() {
        return btl.rank();
    }

    @Override
    public int size() {
        return btl.size();
    }

    @Override
    public long max(long value) {
        peer.send(MAX_TAG, value, EMPTY, 0, 0);
        // At least once, to flush the send, since this rank may now block until its next turn.
        do {
            context.progressOrIdle();
        } while (arrived == taken);
        return Math.max(value, peerValues[taken++ & 1]);
    }

    @Override
    public void close() {
        btl.close();
    }
}
