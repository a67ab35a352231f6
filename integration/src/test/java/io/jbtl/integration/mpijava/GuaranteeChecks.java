package io.jbtl.integration.mpijava;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** An mpiJava program for three ranks. Each of its arguments names a method, which runs between an Init and a Finalize. */
final class GuaranteeChecks {
    private static final String FINALIZED = "rank 2 has reached MPI.Finalize";

    private final Intracomm world = MPI.COMM_WORLD;
    private final int me = world.Rank();

    public static void main(String[] args) throws Exception {
        for (String name : MPI.Init(args)) {
            MPI.Init(args);
            var checks = new GuaranteeChecks();
            GuaranteeChecks.class.getDeclaredMethod(name).invoke(checks);
            MPI.Finalize();
            assertThat(MPI.COMM_WORLD.Rank()).isEqualTo(checks.me);
            assertThat(MPI.COMM_WORLD.Size()).isEqualTo(3);
            System.out.println(name);
        }
    }

    /** In each round one side stays out of MPI until the other has said, through a file, that its half is done. */
    void progressOutsideMpi() throws Exception {
        double[] data = new double[1 << 19];
        for (int absent = 0; absent < 2 && me < 2; absent++) {
            Path done = Path.of("done-" + absent);
            data[data.length - 1] = me == 0 ? absent + 1 : 0;
            Request request = me == 0
                    ? world.Isend(data, 0, data.length, MPI.DOUBLE, 1, 0)
                    : world.Irecv(data, 0, data.length, MPI.DOUBLE, 0, 0);
            for (int naps = 0; me == absent && !Files.exists(done); naps++) {
                assertThat(naps).isLessThan(2000);
                Thread.sleep(10);
            }
            request.Wait();
            assertThat(data[data.length - 1]).isEqualTo(absent + 1);
            Files.writeString(done, "");
        }
    }

    void allSendFirst() {
        byte[] data = new byte[100_000];
        for (int i = 0; i < 100; i++) {
            Arrays.fill(data, (byte) i);
            if (i % 2 == 0) {
                world.Send(data, 0, data.length, MPI.BYTE, (me + 1) % 3, 0);
            } else {
                world.Isend(data, 0, data.length, MPI.BYTE, (me + 1) % 3, 0);
            }
        }
        for (int i = 0; i < 100; i++) {
            world.Recv(data, 0, data.length, MPI.BYTE, (me + 2) % 3, 0);
            assertThat(new byte[] {data[0], data[data.length - 1]}).containsOnly(i);
        }
    }

    /** Rank 2 would otherwise keep nearly all its messages, at some 300 bytes each, while rank 0 reads those of rank 1. */
    void masterReadsInTurn() {
        int messages = 400_000;
        int[] number = new int[1];
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        long start = System.nanoTime();
        for (int from = 1; from < 3; from++) {
            for (int i = 0; i < messages && (me == 0 || me == from); i++) {
                number[0] = me == 0 ? -1 : i;
                if (me == 0) {
                    world.Recv(number, 0, 1, MPI.INT, from, 0);
                } else {
                    world.Send(number, 0, 1, MPI.INT, 0, 0);
                }
                if (number[0] != i) {
                    throw new AssertionError(number[0] + " came in place of " + i);
                }
            }
        }
        if (me == 2) {
            // A sender that is kept waiting may copy 16 KiB in each 10 ms. One that is not slowed is done soon.
            long trickle = (System.nanoTime() - start) / 10_000_000 * (16 << 10);
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(100L * messages + trickle);
        }
    }

    /** The messages come to more than the heap, and the sender needs some of that itself. */
    void smallHeap() throws InterruptedException {
        Thread.sleep(me == 0 ? 700 : 0);
        for (int i = 0; i < 1000 && me < 2; i++) {
            byte[] data = new byte[i % 10 == 0 ? 8 << 20 : 100_000];
            if (me == 0) {
                assertThat(world.Recv(data, 0, data.length, MPI.BYTE, 1, 0).count)
                        .isEqualTo(100_000);
            } else {
                world.Send(data, 0, 100_000, MPI.BYTE, 0, 0);
            }
        }
    }

    void droppedRequest() {
        int[] data = new int[300_000];
        if (me == 0) {
            Arrays.fill(data, 7);
            world.Isend(data, 0, data.length, MPI.INT, 1, 0);
            Arrays.fill(data, -1);
        }
        world.Barrier();
        if (me == 1) {
            world.Recv(data, 0, data.length, MPI.INT, 0, 0);
            assertThat(Arrays.stream(data).distinct()).containsExactly(7);
        }
    }

    void messagesWithAFinalizedRank() {
        if (me == 0) {
            assertThatThrownBy(() -> world.Recv(new int[1], 0, 1, MPI.INT, 2, 0))
                    .hasMessageContaining(FINALIZED);
            assertThatThrownBy(() -> world.Probe(2, 0)).hasMessageContaining(FINALIZED);
            MPI.Buffer_attach(new byte[1 << 21]);
            world.Bsend(new byte[1 << 20], 0, 1 << 20, MPI.BYTE, 2, 0);
            assertThatThrownBy(MPI::Buffer_detach).hasMessageContaining(FINALIZED);
        } else if (me == 1) {
            assertThatThrownBy(() -> world.Ssend(new int[1], 0, 1, MPI.INT, 2, 0))
                    .hasMessageContaining(FINALIZED);
            Request[] receive = {world.Irecv(new int[1], 0, 1, MPI.INT, 2, 0)};
            assertThatThrownBy(() -> Request.Waitany(receive)).hasMessageContaining(FINALIZED);
        }
    }

    void collectiveWithAFinalizedRank() {
        if (me != 2) {
            assertThatThrownBy(world::Barrier).hasMessageContaining("rank 2 has");
        }
    }

    void sharedMemoryWithAFinalizedRank() {
        for (int i = 0; i < 100; i++) {
            world.Barrier();
        }
        collectiveWithAFinalizedRank();
    }

    void baseTypes() {
        for (int count : new int[] {2, 20_000, 200_000}) {
            Request send = world.Isend(new int[count], 0, count, MPI.INT, (me + 1) % 3, 0);
            assertThat(world.Probe((me + 2) % 3, 0).numEls).isEqualTo(count);
            assertThatThrownBy(() -> world.Recv(new double[count], 0, count, MPI.DOUBLE, (me + 2) % 3, 0))
                    .hasMessageContainingAll("holds MPI.INT", "asks for MPI.DOUBLE");
            send.Wait();
        }
        world.Send(new Object[] {"text"}, 0, 1, MPI.OBJECT, me, 0);
        Request receive = world.Irecv(new int[100], 0, 100, MPI.INT, me, 0);
        assertThatThrownBy(receive::Wait).hasMessageContaining("MPI.OBJECT");

        byte[] bytes = new byte[4];
        int[] back = new int[1];
        world.Sendrecv(new int[] {77}, 0, 1, MPI.INT, me, 0, bytes, 0, 4, MPI.BYTE, me, 0);
        world.Sendrecv(bytes, 0, 4, MPI.PACKED, me, 0, back, 0, 1, MPI.INT, me, 0);
        assertThat(back).containsExactly(77);
    }

    void moreRoomThanIsSent() {
        int[] room = new int[4];
        world.Send(new int[] {5, 6}, 0, 2, MPI.INT, me, 0);
        world.Recv(room, 2, room.length, MPI.INT, me, 0);
        assertThat(room).containsExactly(0, 0, 5, 6);

        // The later rounds go through shared memory.
        for (int round = 0; round < 48; round++) {
            int sent = round % 2 == 0 ? 2 : 30_000;
            int[] data = new int[me == 1 ? sent : 50_000];
            data[sent - 1] = me == 1 ? round : -1;
            world.Bcast(data, 0, data.length, MPI.INT, 1);
            assertThat(data[sent - 1]).isEqualTo(round);
            world.Barrier();
        }
        int[] all = new int[6];
        world.Gather(new int[] {me + 1}, 0, 1, MPI.INT, all, 0, 2, MPI.INT, 0);
        world.Gatherv(new int[] {me + 1}, 0, 1, MPI.INT, all, 0, new int[] {2, 2, 2}, new int[] {0, 2, 4}, MPI.INT, 1);
        assertThat(all).isEqualTo(me < 2 ? new int[] {1, 0, 2, 0, 3, 0} : new int[6]);
        assertThatThrownBy(() -> world.Allgather(room, 0, 1, MPI.INT, all, 0, 2, MPI.INT))
                .hasMessageContaining("--mpj");
    }
}
