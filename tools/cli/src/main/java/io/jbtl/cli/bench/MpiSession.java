package io.jbtl.cli.bench;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Route;

/** The MPI level: the core in its single-threaded mode, as Open MPI is after {@code MPI_Init}. */
final class MpiSession implements Session {
    final Mpi mpi;
    final Team world;

    /** The next rank or, in a job of one, this rank. */
    final int peer;

    private final Btl btl = Btl.open();
    private final long[] vote = new long[1];
    private final Span voteSpan = Span.of(vote);

    MpiSession(Request unused) {
        mpi = Mpi.open(btl, Threading.SINGLE);
        world = mpi.world();
        peer = (world.rank() + 1) % world.size();
    }

    Route route() {
        return world.route(peer);
    }

    @Override
    public int rank() {
        return world.rank();
    }

    @Override
    public int size() {
        return world.size();
    }

    @Override
    public long max(long value) {
        vote[0] = value;
        world.allreduce(voteSpan, voteSpan, Op.MAX);
        // So that the vote is not held while this rank goes off to wait for its next turn.
        mpi.progress();
        return vote[0];
    }

    @Override
    public void close() {
        try (btl) {
            mpi.close();
        }
    }
}
