import io.jbtl.bench.BenchCatalog;
import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.BenchRequest;
import io.jbtl.bench.harness.BenchRunner;
import io.jbtl.bench.harness.BenchSession;
import io.jbtl.bench.harness.Trial;
import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpi.PointToPoint;
import io.jbtl.spi.Route;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/**
 * {@code jbtl bench --level mpijava} and {@code --level mpj}. It measures only calls of package {@code mpi}, as programs make them,
 * so it runs on any library or device. {@code mpi_bench.c} does the same work in C.
 */
final class MpjBench implements BenchSession {
    private static final int WINDOW = 64;
    private static final int DATA = 1;
    private static final int ACKNOWLEDGEMENT = 2;

    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.Rank();
    private final int ranks = world.Size();
    private final BenchRequest request;

    private MpjBench(BenchRequest request) {
        this.request = request;
    }

    public static void main(String[] args) throws IOException {
        if (Arrays.asList(args).contains("two-paths") && "2".equals(System.getenv("JBTL_RANK"))) {
            System.setProperty("btl_uct_memory_domains", "tcp");
        }
        BenchRequest request = BenchRequest.of(MPI.Init(args));
        try (var session = new MpjBench(request)) {
            BenchRunner.run(
                    BenchCatalog.find(request.test(), request.level(), false), request, session, session::trial);
        }
    }

    private Trial trial(int size) {
        if (ranks < 2) {
            throw new BadBenchmarkException("level " + request.level() + " needs two ranks.");
        }
        return switch (request.test()) {
            case "latency" -> new PingPong(size, 1);
            case "two-paths" -> new PingPong(size, ranks - 1);
            case "rate", "bandwidth" -> new Windows(size);
            case "pipeline", "incast" -> new OneWay(size);
            case "strided" -> new Strided(size);
            case "barrier" -> new Barrier();
            case "bcast" -> new Bcast(size);
            case "allreduce" -> new Allreduce(size);
            default -> new Alltoall(size);
        };
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return ranks;
    }

    @Override
    public long max(long value) {
        long[] most = new long[1];
        world.Allreduce(new long[] {value}, 0, most, 0, 1, MPI.LONG, MPI.MAX);
        // Flushes the last send, since this rank may now block until its next turn.
        var _ = world.Iprobe((rank + 1) % ranks, ACKNOWLEDGEMENT);
        return most[0];
    }

    @Override
    public void close() {
        MPI.Finalize();
    }

    private static int doubles(int size) {
        if (size % Double.BYTES != 0) {
            throw new BadBenchmarkException(
                    "this test takes doubles, so its size must be a multiple of 8, not " + size + ".");
        }
        return size / Double.BYTES;
    }

    private abstract class MpiTrial implements Trial {
        /** Package {@code mpi} has no word for it, and each of the two libraries lacks the other's classes. */
        @Override
        public Route route() {
            try {
                if (request.level().equals("mpijava")) {
                    Field core = Comm.class.getDeclaredField("peers");
                    core.setAccessible(true);
                    return ((PointToPoint) core.get(world)).route(ranks - 1);
                }
                Object device = Class.forName("mpjdev.javampjdev.MPJDev")
                        .getField("dev")
                        .get(null);
                return device.getClass().getSimpleName().equals("JbtlDevice")
                        ? (Route)
                                device.getClass().getMethod("route", int.class).invoke(device, 1)
                        : null;
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot ask for the route", e);
            }
        }
    }

    /** Rank 0 makes a blocking round trip to each of its peers in turn. */
    private final class PingPong extends MpiTrial {
        private final TrialBuffers payload;
        private final int size;
        private final int peers;

        PingPong(int size, int peers) {
            this.payload = new TrialBuffers(size);
            this.size = size;
            this.peers = peers;
        }

        @Override
        public void run(int count) {
            for (int i = 0; i < count; i++) {
                if (rank == 0) {
                    for (int peer = 1; peer <= peers; peer++) {
                        world.Send(payload.outgoing, 0, size, MPI.BYTE, peer, DATA);
                        world.Recv(payload.incoming, 0, size, MPI.BYTE, peer, DATA);
                    }
                } else {
                    world.Recv(payload.incoming, 0, size, MPI.BYTE, 0, DATA);
                    world.Send(payload.outgoing, 0, size, MPI.BYTE, 0, DATA);
                }
            }
        }

        @Override
        public int messagesPerOperation() {
            return 2 * peers;
        }

        @Override
        public void verify() {
            payload.verify();
        }
    }

    /** Windows of non-blocking messages on one buffer, each acknowledged, as in OSU's tests. */
    private final class Windows extends MpiTrial {
        private final Request[] requests = new Request[WINDOW];
        private final TrialBuffers payload;
        private final int size;

        Windows(int size) {
            // MPJ Express packs each message of a window into direct memory of its own, rounded up to a power of two.
            if (request.level().equals("mpj")
                    && 4L * WINDOW * size > Runtime.getRuntime().maxMemory()) {
                throw new BadBenchmarkException(
                        "a window of " + WINDOW + " messages of " + size + " bytes needs more memory than"
                                + " the JVM may have. Give it more with -J-Xmx, or use a smaller size.");
            }
            this.payload = new TrialBuffers(size);
            this.size = size;
        }

        @Override
        public void run(int count) {
            for (int i = 0; i < count; i++) {
                for (int j = 0; j < WINDOW; j++) {
                    requests[j] = rank == 0
                            ? world.Isend(payload.outgoing, 0, size, MPI.BYTE, 1, DATA)
                            : world.Irecv(payload.incoming, 0, size, MPI.BYTE, 0, DATA);
                }
                Request.Waitall(requests);
                if (rank == 0) {
                    world.Recv(payload.incoming, 0, 0, MPI.BYTE, 1, ACKNOWLEDGEMENT);
                } else {
                    world.Send(payload.outgoing, 0, 0, MPI.BYTE, 0, ACKNOWLEDGEMENT);
                }
            }
        }

        @Override
        public int messagesPerOperation() {
            return WINDOW;
        }

        @Override
        public void verify() {
            if (rank == 1) {
                payload.verify();
            }
        }
    }

    /** Every other rank sends to rank 0 with blocking calls, and nothing comes back. */
    private final class OneWay extends MpiTrial {
        private final TrialBuffers payload;
        private final int size;
        private final int source = ranks == 2 ? 1 : MPI.ANY_SOURCE;

        OneWay(int size) {
            this.payload = new TrialBuffers(size);
            this.size = size;
        }

        @Override
        public void run(int count) {
            for (int i = rank == 0 ? count * (ranks - 1) : 0; i > 0; i--) {
                world.Recv(payload.incoming, 0, size, MPI.BYTE, source, DATA);
            }
            for (int i = rank == 0 ? 0 : count; i > 0; i--) {
                world.Send(payload.outgoing, 0, size, MPI.BYTE, 0, DATA);
            }
        }

        @Override
        public int messagesPerOperation() {
            return ranks - 1;
        }

        @Override
        public void verify() {
            if (rank == 0) {
                payload.verify();
            }
        }
    }

    /** A ping-pong of every second double, as a vector type at both ends. */
    private final class Strided extends MpiTrial {
        private final double[] outgoing;
        private final double[] incoming;
        private final Datatype type;

        Strided(int size) {
            outgoing =
                    IntStream.rangeClosed(1, 2 * doubles(size)).asDoubleStream().toArray();
            incoming = new double[outgoing.length];
            type = Datatype.Vector(doubles(size), 1, 2, MPI.DOUBLE);
            type.Commit();
        }

        @Override
        public void run(int count) {
            for (int i = 0; i < count; i++) {
                if (rank == 0) {
                    world.Send(outgoing, 0, 1, type, 1, DATA);
                }
                world.Recv(incoming, 0, 1, type, 1 - rank, DATA);
                if (rank == 1) {
                    world.Send(outgoing, 0, 1, type, 0, DATA);
                }
            }
        }

        @Override
        public int messagesPerOperation() {
            return 2;
        }

        @Override
        public void verify() {
            for (int i = 0; i < incoming.length; i++) {
                if (incoming[i] != (i % 2 == 0 ? outgoing[i] : 0)) {
                    throw new IllegalStateException("double " + i + " arrived as " + incoming[i]);
                }
            }
            Arrays.fill(incoming, 0);
        }
    }

    private final class Barrier extends MpiTrial {
        @Override
        public void run(int count) {
            for (int i = 0; i < count; i++) {
                world.Barrier();
            }
        }

        /** A barrier carries no data. */
        @Override
        public void verify() {}
    }

    /** Each rank is the root in turn, so that one broadcast cannot run ahead of the last. */
    private final class Bcast extends MpiTrial {
        private final TrialBuffers payload;
        private final int size;

        Bcast(int size) {
            this.payload = new TrialBuffers(size);
            this.size = size;
        }

        @Override
        public void run(int count) {
            for (int i = 0; i < count; i++) {
                for (int root = 0; root < ranks; root++) {
                    world.Bcast(root == rank ? payload.outgoing : payload.incoming, 0, size, MPI.BYTE, root);
                }
            }
        }

        @Override
        public int messagesPerOperation() {
            return ranks;
        }

        @Override
        public void verify() {
            payload.verify();
        }
    }

    private final class Allreduce extends MpiTrial {
        private final double[] terms;
        private final double[] sums;

        Allreduce(int size) {
            terms = IntStream.rangeClosed(1, doubles(size)).asDoubleStream().toArray();
            sums = new double[terms.length];
        }

        @Override
        public void run(int count) {
            for (int i = 0; i < count; i++) {
                world.Allreduce(terms, 0, sums, 0, terms.length, MPI.DOUBLE, MPI.SUM);
            }
        }

        @Override
        public void verify() {
            for (int i = 0; i < sums.length; i++) {
                if (sums[i] != terms[i] * ranks) {
                    throw new IllegalStateException("sum " + i + " of " + sums.length + " is wrong: " + sums[i]);
                }
            }
            Arrays.fill(sums, 0);
        }
    }

    private final class Alltoall extends MpiTrial {
        private final TrialBuffers payload;
        private final int size;

        Alltoall(int size) {
            this.payload = TrialBuffers.forAlltoall(size, rank, ranks);
            this.size = size;
        }

        @Override
        public void run(int count) {
            for (int i = 0; i < count; i++) {
                world.Alltoall(payload.outgoing, 0, size, MPI.BYTE, payload.incoming, 0, size, MPI.BYTE);
            }
        }

        @Override
        public void verify() {
            payload.verify();
        }
    }
}
