package io.jbtl.mpj.bench;

import io.jbtl.cli.bench.Request;
import io.jbtl.cli.bench.Session;
import io.jbtl.cli.bench.Trial;
import io.jbtl.mpj.JbtlDevice;
import io.jbtl.spi.Route;
import java.util.function.IntFunction;
import mpi.MPI;
import mpjdev.javampjdev.MPJDev;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * {@code jbtl bench --level mpj}, which loads it by name. It calls only MPJ Express's API, so it runs on any device.
 *
 * <p>One thread calls it. Its trials own their buffers.
 */
@NullMarked
public final class MpjSession implements Session, IntFunction<Trial> {
    private final String test;

    public MpjSession(Request request) {
        test = request.test();
        MPI.Init(request.launcherArguments().toArray(String[]::new));
    }

    /** Sets the test up at a size. */
    @Override
    public Trial apply(int size) {
        return new MpjTrial(this, size, !test.equals("latency"));
    }

    int peer() {
        return (rank() + 1) % size();
    }

    @Nullable
    Route route() {
        return MPJDev.dev instanceof JbtlDevice device ? device.route(peer()) : null;
    }

    @Override
    public int rank() {
        return MPI.COMM_WORLD.Rank();
    }

    @Override
    public int size() {
        return MPI.COMM_WORLD.Size();
    }

    @Override
    public long max(long value) {
        long[] theirs = new long[1];
        MPI.COMM_WORLD.Sendrecv(new long[] {value}, 0, 1, MPI.LONG, peer(), 0, theirs, 0, 1, MPI.LONG, peer(), 0);
        return Math.max(value, theirs[0]);
    }

    @Override
    public void close() {
        MPI.Finalize();
    }
}
