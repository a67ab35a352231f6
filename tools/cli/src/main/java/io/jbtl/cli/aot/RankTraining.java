package io.jbtl.cli.aot;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import java.util.Arrays;
import java.util.Random;

/** The program of a training job's ranks. Its last argument names a skin's training job, or is empty for the core's. */
final class RankTraining {
    private static final int[] SIZES = {1, 1 << 10, 1 << 17};

    /** Enough for the world to get its shared memory, so that collectives run both by messages and through that. */
    private static final int BARRIERS = 40;

    private RankTraining() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        String job = args[args.length - 1];
        if (job.isEmpty()) {
            useTheCore();
        } else {
            Class.forName(job).getMethod("main", String[].class).invoke(null, (Object) args);
        }
        // Most programs print like this, and the first time costs tens of milliseconds without the cache.
        double number = new Random(1).nextDouble();
        System.out.printf("%d %s %.3f %e%n", args.length, job, number, number);
        System.out.println(
                "rank " + args.length + " took " + number + " s, " + System.nanoTime() + Arrays.toString(SIZES));
    }

    private static void useTheCore() {
        try (Mpi mpi = Mpi.open(Threading.MULTIPLE)) {
            Team world = mpi.world();
            int peer = world.size() - 1 - world.rank();
            for (int size : SIZES) {
                for (int i = 0; i < BARRIERS && size != 1; i++) {
                    world.barrier();
                }
                Span out = Span.of(new double[size]);
                Span in = Span.of(new double[size]);
                var receive = world.irecv(in, peer, 0);
                world.send(out, peer, 0);
                receive.await();
                var send = world.isend(out, peer, 0);
                world.recv(in, peer, 0);
                send.await();
                world.allreduce(out, in, Op.SUM);
            }
            world.barrier();
        }
    }
}
