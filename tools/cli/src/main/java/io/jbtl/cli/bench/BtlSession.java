package io.jbtl.cli.bench;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;

/** The BTL level: context 0, and the endpoint to the other rank or, in a job of one, to this rank. */
final class BtlSession implements Session {
    /** Trials may use the tags below this one. */
    private static final int VOTE = 199;

    private static final byte[] EMPTY = {};

    final Btl btl;
    final Context context;
    final Endpoint peer;

    /** The peer may be one vote ahead. */
    private final long[] votes = new long[2];

    private int heard;
    private int taken;

    BtlSession(Request unused) {
        btl = Btl.open();
        context = btl.context(0);
        context.onReceive(VOTE, fragment -> votes[heard++ & 1] = fragment.header());
        peer = context.endpoint((btl.rank() + 1) % btl.size());
    }

    /** Whether this rank starts each exchange. A lone rank both leads and follows. */
    boolean leads() {
        return rank() == 0;
    }

    boolean follows() {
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
        peer.send(VOTE, value, EMPTY, 0, 0);
        // At least once, so that the vote is not held while this rank goes off to wait for its next turn.
        do {
            context.progressOrIdle();
        } while (heard == taken);
        return Math.max(value, votes[taken++ & 1]);
    }

    @Override
    public void close() {
        btl.close();
    }
}
