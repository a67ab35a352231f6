package io.jbtl.openmpi;

import java.nio.DoubleBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/** Two or four ranks that make the common calls, so that the launcher's ahead-of-time cache holds what those load and link. */
public final class OpenMpiTrainingJob {
    private static final int[] SIZES = {1, 100, 1 << 12, 1 << 17};

    /** Enough for the world to get its shared memory, so that collectives run both by messages and through that. */
    private static final int BARRIERS = 40;

    private OpenMpiTrainingJob() {}

    public static void main(String[] args) throws MPIException {
        var _ = MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int peer = world.getSize() - 1 - world.getRank();
        for (int size : SIZES) {
            for (int i = 0; i < BARRIERS && size != 1; i++) {
                world.barrier();
            }
            DoubleBuffer in = MPI.newDoubleBuffer(4 * size);
            DoubleBuffer out = MPI.newDoubleBuffer(4 * size);
            Request.waitAll(new Request[] {
                world.iRecv(in, size, MPI.DOUBLE, peer, 0), world.iSend(out, size, MPI.DOUBLE, peer, 0)
            });
            collectives(world, out, in, size);
            collectives(world, new double[4 * size], new double[4 * size], size);
        }
        DoubleBuffer word = MPI.newDoubleBuffer(1);
        access(new Win(MPI.newDoubleBuffer(1), 1, 1, MPI.INFO_NULL, world), word, peer);
        access(new Win(1, 1, MPI.INFO_NULL, world, word, Win.FLAVOR_PRIVATE), word, peer);
        world.split(0, 0).free();
        MPI.Finalize();
    }

    private static void collectives(Intracomm world, Object out, Object in, int count) throws MPIException {
        int peer = world.getSize() - 1 - world.getRank();
        var _ = world.sendRecv(out, count, MPI.DOUBLE, peer, 0, in, count, MPI.DOUBLE, peer, 0);
        if (peer > world.getRank()) {
            world.send(out, count, MPI.DOUBLE, peer, 0);
        } else {
            var _ = world.recv(in, count, MPI.DOUBLE, peer, 0);
        }
        world.bcast(out, count, MPI.DOUBLE, 0);
        world.gather(out, count, MPI.DOUBLE, in, count, MPI.DOUBLE, 0);
        world.scatter(out, count, MPI.DOUBLE, in, count, MPI.DOUBLE, 1);
        world.allGather(out, count, MPI.DOUBLE, in, count, MPI.DOUBLE);
        world.allToAll(out, count, MPI.DOUBLE, in, count, MPI.DOUBLE);
        world.reduce(out, in, count, MPI.DOUBLE, MPI.MAX, 0);
        world.allReduce(out, in, count, MPI.DOUBLE, MPI.SUM);
    }

    private static void access(Win window, DoubleBuffer word, int peer) throws MPIException {
        window.lockAll(0);
        window.put(word, 1, MPI.DOUBLE, peer, 0, 1, MPI.DOUBLE);
        window.flush(peer);
        window.fetchAndOp(word, MPI.newDoubleBuffer(1), MPI.DOUBLE, peer, 0, MPI.SUM);
        window.unlockAll();
        window.fence(0);
        window.free();
    }
}
