package io.jbtl.integration.launch;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;

/** mpiJava programs, each with one fault. A comment names each line that {@link DiagnosisTest} expects in a report. */
public final class FaultyProgram {
    static final String THREAD_NAME = "a \"quoted\" \\ name\n\u00e9";

    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.Rank();
    private final int next = (rank + 1) % world.Size();
    private final int[] ints = new int[2];

    private FaultyProgram() {}

    public static void main(String[] args) throws Exception {
        String name = MPI.Init(args)[0];
        FaultyProgram.class.getDeclaredMethod(name).invoke(new FaultyProgram());
        MPI.Finalize(); // finalize
    }

    void wrongTag() throws InterruptedException {
        System.out.println("started");
        if (rank == 0) {
            world.Recv(ints, 0, 1, MPI.INT, 1, 5); // stuck receive
        } else if (rank == 1) {
            world.Send(ints, 0, 2, MPI.INT, 0, 6);
            Thread.sleep(600_000); // asleep
        }
        world.Barrier(); // stuck barrier
    }

    void waitsForItself() {
        world.Recv(ints, 0, 1, MPI.INT, rank, MPI.ANY_TAG); // itself
    }

    /** The last rank is still at work when the others have formed their cycle. */
    void receiveCycle() throws InterruptedException {
        if (rank == 3) {
            Thread.sleep(600_000);
        }
        world.Irecv(new int[1], 0, 1, MPI.INT, 3, 99).Test(); // The last rank could end this, but nobody waits for it.
        world.Recv(ints, 0, 1, MPI.INT, (rank + 1) % 3, 7); // cycle
    }

    void eagerSends() {
        world.Send(ints, 0, 1, MPI.INT, next, 7); // eager
        world.Recv(ints, 0, 1, MPI.INT, MPI.ANY_SOURCE, 7);
    }

    void missingSend() {
        if (rank == 1) {
            Request.Waitany(new Request[] {world.Irecv(ints, 0, 1, MPI.INT, MPI.ANY_SOURCE, 7)}); // missing
        }
    }

    void otherKind() {
        if (rank == 0) {
            world.Bcast(ints, 0, 1, MPI.INT, 0); // bcast
        } else {
            world.Allreduce(ints, 0, ints, 1, 1, MPI.INT, MPI.SUM); // allreduce
        }
    }

    void otherRoot() {
        world.Bcast(ints, 0, 1, MPI.INT, rank); // root
    }

    void otherOperation() {
        world.Allreduce(ints, 0, ints, 1, 1, MPI.INT, rank == 0 ? MPI.SUM : MPI.MAX); // operation
    }

    void otherType() {
        world.Bcast(rank == 0 ? ints : new float[2], 0, 2, rank == 0 ? MPI.INT : MPI.FLOAT, 0); // type
    }

    void otherMessageType() {
        if (rank == 0) {
            world.Send(ints, 0, 2, MPI.INT, 1, 7); // ints
        } else {
            world.Probe(0, 7);
            world.Recv(new double[1], 0, 1, MPI.DOUBLE, 0, 7); // doubles
        }
    }

    void changedBuffer() {
        if (rank == 0) {
            Request send = world.Isend(ints, 0, 2, MPI.INT, 1, 7); // changed
            ints[1]++;
            send.Wait(); // wait
        } else {
            world.Recv(ints, 0, 2, MPI.INT, 0, 7); // unchanged
        }
    }

    void leftRequest() {
        if (rank == 0) {
            world.Isend(ints, 0, 2, MPI.INT, 1, 7); // left
        } else {
            world.Recv(ints, 0, 2, MPI.INT, 0, 7); // taken
        }
    }

    /** It is correct, though it comes close to each fault. */
    void correct() throws Exception {
        receiveAfter(
                () -> {
                    Thread.sleep(800);
                    return null;
                },
                Thread.ofPlatform());
        receiveAfter(() -> new ProcessBuilder("sleep", "0.8").start().waitFor(), Thread.ofPlatform());
        receiveAfter(
                () -> {
                    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                        server.setSoTimeout(800);
                        return server.accept();
                    } catch (SocketTimeoutException expected) {
                        return null;
                    }
                },
                Thread.ofVirtual());

        // Rank 0 sends ints to rank 1, and gets doubles back.
        int[] counts = {rank == 1 ? 1 : 0, rank == 0 ? 1 : 0};
        Intracomm pair = world.Split(rank / 2, rank);
        if (rank == 0) {
            pair.Alltoallv(ints, 0, counts, new int[2], MPI.INT, new double[1], 0, counts, new int[2], MPI.DOUBLE);
        } else if (rank == 1) {
            pair.Alltoallv(new double[1], 0, counts, new int[2], MPI.DOUBLE, ints, 0, counts, new int[2], MPI.INT);
        }

        MPI.Buffer_attach(new byte[1 << 20]);
        world.Bsend(new int[50_000], 0, 50_000, MPI.INT, next, 2);
        world.Isend(new double[1], 0, 1, MPI.DOUBLE, next, 2).Free();
        world.Recv(new int[50_000], 0, 50_000, MPI.INT, MPI.ANY_SOURCE, 2);
        world.Recv(new double[1], 0, 1, MPI.DOUBLE, MPI.ANY_SOURCE, 2);
        MPI.Buffer_detach();

        Request cancelled = world.Irecv(ints, 0, 1, MPI.INT, next, 3);
        cancelled.Cancel();
        cancelled.Wait();
        Prequest send = world.Send_init(ints, 0, 1, MPI.INT, next, 4);
        for (int i = 0; i < 3; i++) {
            ints[0] = i;
            send.Start();
            world.Recv(ints, 1, 1, MPI.INT, MPI.ANY_SOURCE, 4);
            send.Wait();
        }
        world.Sendrecv_replace(ints, 0, 2, MPI.INT, next, 5, MPI.ANY_SOURCE, 5);
        world.Split(rank % 2, 0).Bcast(new Object[] {"text"}, 0, 1, MPI.OBJECT, 0);
    }

    /** Every rank waits for a message that another thread sends once its pause is over. */
    private void receiveAfter(Callable<?> pause, Thread.Builder thread) throws Exception {
        var late = new FutureTask<Void>(() -> {
            pause.call();
            world.Send(new int[1], 0, 1, MPI.INT, next, 1);
            return null;
        });
        thread.start(late);
        world.Recv(ints, 0, 1, MPI.INT, MPI.ANY_SOURCE, 1);
        late.get();
    }

    /** Rank 1 waits for rank 0, which sleeps. */
    void unbalanced() throws InterruptedException {
        Thread.currentThread().setName(THREAD_NAME);
        for (int i = 0; i < 20; i++) {
            if (rank == 0) {
                Thread.sleep(50);
                world.Send(new byte[100], 0, 100, MPI.BYTE, 1, 9);
            } else {
                world.Recv(new byte[100], 0, 100, MPI.BYTE, 0, 9); // waiting
            }
        }
    }

    void warns() {
        System.getLogger("io.jbtl").log(System.Logger.Level.WARNING, "rank " + rank + ": it is slow.\nMend it");
    }

    void manyMessages() {
        for (int i = 0; i < 100_000; i++) {
            world.Sendrecv_replace(ints, 0, 1, MPI.INT, next, 0, MPI.ANY_SOURCE, 0);
        }
    }
}
