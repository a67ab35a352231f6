package io.jbtl.mpijava;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** Two or four ranks that make the common calls, so that the launcher's ahead-of-time cache holds what those load and link. */
public final class MpiJavaTrainingJob {
    private static final int[] SIZES = {1, 100, 1 << 12, 1 << 17};

    /** Enough for the world to get its shared memory, so that collectives run both by messages and through that. */
    private static final int BARRIERS = 40;

    private MpiJavaTrainingJob() {}

    public static void main(String[] args) {
        var _ = MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        for (int size : SIZES) {
            for (int i = 0; i < BARRIERS && size != 1; i++) {
                world.Barrier();
            }
            exchange(world, new double[4 * size], new double[4 * size], size, MPI.DOUBLE);
            reduce(world, new double[4 * size], new double[4 * size], size, MPI.DOUBLE);
            reduce(world, new int[4 * size], new int[4 * size], size, MPI.INT);
        }
        exchange(world, new double[16], new double[16], 1, Datatype.Vector(2, 1, 2, MPI.DOUBLE));
        Object[] objects = {
            new ArrayList<>(List.of(1.0, 1, MPI.Get_processor_name(), new double[1])), new double[1], 1, ""
        };
        exchange(world, objects, new Object[4], 1, MPI.OBJECT);
        Objects.requireNonNull(world.Split(0, 0)).Free();
        var _ = Objects.requireNonNull(world.Create_cart(new int[] {world.Size()}, new boolean[1], false))
                .Shift(0, 1);
        MPI.Finalize();
    }

    private static void exchange(Intracomm world, Object out, Object in, int count, Datatype type) {
        int peer = world.Size() - 1 - world.Rank();
        Request receive = world.Irecv(in, 0, count, type, peer, 0);
        world.Send(out, 0, count, type, peer, 0);
        var _ = receive.Wait();
        Request[] send = {world.Isend(out, 0, count, type, peer, 0)};
        Status status = world.Probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
        var _ = world.Recv(in, 0, status.Get_count(type), type, status.source, status.tag);
        var _ = Request.Waitany(send);
        var _ = Request.Waitall(send);
        var _ = world.Sendrecv(out, 0, count, type, peer, 0, in, 0, count, type, peer, 0);
        int[] counts = new int[world.Size()];
        int[] displacements = new int[counts.length];
        for (int rank = 0; rank < counts.length; rank++) {
            counts[rank] = count;
            displacements[rank] = rank * count;
        }
        world.Barrier();
        world.Bcast(out, 0, count, type, 0);
        world.Gather(out, 0, count, type, in, 0, count, type, 0);
        world.Scatter(out, 0, count, type, in, 0, count, type, 1);
        world.Allgather(out, 0, count, type, in, 0, count, type);
        world.Alltoall(out, 0, count, type, in, 0, count, type);
        world.Gatherv(out, 0, count, type, in, 0, counts, displacements, type, 1);
    }

    private static void reduce(Intracomm world, Object out, Object in, int count, Datatype type) {
        world.Reduce(out, 0, in, 0, count, type, MPI.MAX, 0);
        world.Reduce(out, 0, in, 0, count, type, MPI.MAX, 1);
        world.Allreduce(out, 0, in, 0, count, type, MPI.SUM);
    }
}
