package io.jbtl.mpj.bench;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.bench.Payload;
import io.jbtl.cli.bench.Trial;
import io.jbtl.spi.Route;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** A blocking ping-pong, or windows of non-blocking messages on one buffer, each acknowledged, as OSU's tests do. */
@NullMarked
final class MpjTrial implements Trial {
    private static final int WINDOW = 64;
    private static final int DATA = 1;
    private static final int ACKNOWLEDGEMENT = 2;

    private final MpjSession session;
    private final Intracomm world = MPI.COMM_WORLD;
    private final Payload payload;
    private final Request[] requests = new Request[WINDOW];
    private final int size;
    private final int peer;
    private final boolean leads;
    private final boolean windowed;

    MpjTrial(MpjSession session, int size, boolean windowed) {
        if (session.size() != 2) {
            throw new UsageException("level mpj needs two ranks.");
        }
        // MPJ Express packs each message of a window into direct memory of its own, rounded up to a power of two.
        if (windowed && 4L * WINDOW * size > Runtime.getRuntime().maxMemory()) {
            throw new UsageException("a window of " + WINDOW + " messages of " + size + " bytes needs more memory than"
                    + " the JVM may have. Give it more with -J-Xmx, or use a smaller size.");
        }
        this.session = session;
        this.payload = new Payload(size);
        this.size = size;
        this.peer = session.peer();
        this.leads = session.rank() == 0;
        this.windowed = windowed;
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            if (windowed) {
                window();
            } else {
                pingPong();
            }
        }
    }

    private void pingPong() {
        if (leads) {
            world.Send(payload.outgoing, 0, size, MPI.BYTE, peer, DATA);
        }
        world.Recv(payload.incoming, 0, size, MPI.BYTE, peer, DATA);
        if (!leads) {
            world.Send(payload.outgoing, 0, size, MPI.BYTE, peer, DATA);
        }
    }

    private void window() {
        for (int i = 0; i < WINDOW; i++) {
            requests[i] = leads
                    ? world.Isend(payload.outgoing, 0, size, MPI.BYTE, peer, DATA)
                    : world.Irecv(payload.incoming, 0, size, MPI.BYTE, peer, DATA);
        }
        Request.Waitall(requests);
        if (leads) {
            world.Recv(payload.incoming, 0, 0, MPI.BYTE, peer, ACKNOWLEDGEMENT);
        } else {
            world.Send(payload.outgoing, 0, 0, MPI.BYTE, peer, ACKNOWLEDGEMENT);
        }
    }

    @Override
    public int messagesPerOperation() {
        return windowed ? WINDOW : 2;
    }

    @Override
    public void verify() {
        if (!windowed || !leads) {
            payload.verify();
        }
    }

    @Override
    public @Nullable Route route() {
        return session.route();
    }
}
