import io.jbtl.bench.BenchCatalog;
import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.BenchRequest;
import io.jbtl.bench.harness.BenchRunner;
import io.jbtl.bench.harness.BenchSession;
import io.jbtl.bench.harness.Trial;
import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpj.JbtlDevice;
import io.jbtl.spi.Route;
import java.io.IOException;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpjdev.javampjdev.MPJDev;

/** {@code jbtl bench --level mpj}. It measures only calls of MPJ Express's API, so it runs on any device. */
final class MpjBench implements BenchSession {
    public static void main(String[] args) throws IOException {
        BenchRequest request = BenchRequest.of(MPI.Init(args));
        boolean windowed = !request.test().equals("latency");
        try (var session = new MpjBench()) {
            BenchRunner.run(
                    BenchCatalog.find(request.test(), "mpj", false),
                    request,
                    session,
                    size -> new MpjTrial(session, size, windowed));
        }
    }

    int peer() {
        return (rank() + 1) % size();
    }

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

    /** A blocking ping-pong, or windows of non-blocking messages on one buffer, each acknowledged, as OSU's tests do. */
    private static final class MpjTrial implements Trial {
        private static final int WINDOW = 64;
        private static final int DATA = 1;
        private static final int ACKNOWLEDGEMENT = 2;

        private final MpjBench session;
        private final Intracomm world = MPI.COMM_WORLD;
        private final TrialBuffers payload;
        private final Request[] requests = new Request[WINDOW];
        private final int size;
        private final int peer;
        private final boolean initiates;
        private final boolean windowed;

        MpjTrial(MpjBench session, int size, boolean windowed) {
            if (session.size() != 2) {
                throw new BadBenchmarkException("level mpj needs two ranks.");
            }
            // MPJ Express packs each message of a window into direct memory of its own, rounded up to a power of two.
            if (windowed && 4L * WINDOW * size > Runtime.getRuntime().maxMemory()) {
                throw new BadBenchmarkException(
                        "a window of " + WINDOW + " messages of " + size + " bytes needs more memory than"
                                + " the JVM may have. Give it more with -J-Xmx, or use a smaller size.");
            }
            this.session = session;
            this.payload = new TrialBuffers(size);
            this.size = size;
            this.peer = session.peer();
            this.initiates = session.rank() == 0;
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
            if (initiates) {
                world.Send(payload.outgoing, 0, size, MPI.BYTE, peer, DATA);
            }
            world.Recv(payload.incoming, 0, size, MPI.BYTE, peer, DATA);
            if (!initiates) {
                world.Send(payload.outgoing, 0, size, MPI.BYTE, peer, DATA);
            }
        }

        private void window() {
            for (int i = 0; i < WINDOW; i++) {
                requests[i] = initiates
                        ? world.Isend(payload.outgoing, 0, size, MPI.BYTE, peer, DATA)
                        : world.Irecv(payload.incoming, 0, size, MPI.BYTE, peer, DATA);
            }
            Request.Waitall(requests);
            if (initiates) {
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
            if (!windowed || !initiates) {
                payload.verify();
            }
        }

        @Override
        public Route route() {
            return session.route();
        }
    }
}
