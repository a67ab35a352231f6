package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.BenchSession;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Route;
import java.util.function.Function;

/** The MPI level: the core in its single-threaded mode, as Open MPI is after {@code MPI_Init}. */
public final class MpiSession implements BenchSession {
    final Mpi mpi;
    public final Team world;

    /** The next rank or, in a job of one, this rank. */
    final int peer;

    public final Btl btl;

    private final long[] operand = new long[1];
    private final Span operandSpan = Span.of(operand);

    MpiSession() {
        this(Btl.open(), Mpi::world);
    }

    /** Takes the layer over. {@code members} gives the team that is measured. */
    public MpiSession(Btl btl, Function<Mpi, Team> members) {
        this.btl = btl;
        mpi = Mpi.open(btl, Threading.SINGLE);
        world = members.apply(mpi);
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
