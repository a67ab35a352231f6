package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.BenchSession;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Route;

/** The MPI level: the core in its single-threaded mode, as Open MPI is after {@code MPI_Init}. */
final class MpiSession implements BenchSession {
    final Mpi mpi;
    final Team world;

    /** The next rank or, in a job of one, this rank. */
    final int peer;

    private final Btl btl = Btl.open();
    private final long[] operand = new long[1];
    private final Span operandSpan = Span.of(operand);

    MpiSession() {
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
        operand[0] = value;
        world.allreduce(operandSpan, operandSpan, Op.MAX);
        // Flushes the last send, since this rank may now block until its next turn.
        mpi.progress();
        return operand[0];
    }

    @Override
    public void close() {
        try (btl) {
            mpi.close();
        }
    }
}
