package io.jbtl.mpj;

import static mpi.MPI.ANY_SOURCE;
import static mpi.MPI.ANY_TAG;
import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.OBJECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Serializable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpjbuf.Buffer;
import mpjbuf.BufferFactory;
import mpjdev.javampjdev.MPJDev;
import xdev.ProcessID;

/** An MPJ program for three ranks in a ring. Each public instance method is a case, which every rank runs. */
public final class DeviceScenarios {
    static final int SEND_BUFFER = 8 << 20;

    private record Point(int x, String name) implements Serializable {}

    private final String[] args;
    private final Path folder;
    private final int rank = COMM_WORLD.Rank();
    private final int next = (rank + 1) % 3;
    private final int previous = (rank + 2) % 3;

    private DeviceScenarios(String[] args, Path folder) {
        this.args = args;
        this.folder = folder;
    }

    static List<Method> cases() {
        return Arrays.stream(DeviceScenarios.class.getDeclaredMethods())
                .filter(method -> method.getModifiers() == Modifier.PUBLIC)
                .sorted((a, b) -> a.getName().compareTo(b.getName()))
                .toList();
    }

    public static void main(String[] args) throws Exception {
        DeviceScenarios scenarios = new DeviceScenarios(args, Path.of(MPI.Init(args)[0]));
        System.out.println(
                "over " + ((JbtlDevice) MPJDev.dev).route(scenarios.next).domain());
        for (Method method : cases()) {
            method.invoke(scenarios);
            COMM_WORLD.Barrier();
            System.out.println("rank " + scenarios.rank + " passed " + method.getName());
        }
        MPI.Finalize();
    }

    private static int[] numbers(int from, int count) {
        return IntStream.range(from, from + count).toArray();
    }

    private void signal(String name) throws Exception {
        Files.createFile(folder.resolve(name));
    }

    /** Waits with no call of MPI. */
    private void awaitSignal(String name) throws InterruptedException {
        for (int i = 0; i < 10_000 && Files.notExists(folder.resolve(name)); i++) {
            Thread.sleep(1);
        }
        assertThat(folder.resolve(name)).exists();
    }

    public void everySizeArrivesAtItsOffsetWithItsStatus() {
        for (int count : new int[] {0, 1, 3, 2_000, 32_768, 32_769, 600_000}) {
            int[] in = new int[count + 5];
            Request receive = COMM_WORLD.Irecv(in, 2, count + 3, INT, ANY_SOURCE, count);
            COMM_WORLD.Send(numbers(rank, count + 1), 1, count, INT, next, count);
            Status status = receive.Wait();
            assertThat(List.of(status.source, status.tag, status.Get_count(INT)))
                    .containsExactly(previous, count, count);
            assertThat(Arrays.equals(in, 2, 2 + count, numbers(previous + 1, count), 0, count))
                    .isTrue();
        }
    }

    public void objectsOfAnySizeArrive() {
        for (int length : new int[] {0, 100, 1 << 20}) {
            Object[] in = new Object[4];
            Object[] out = {new Point(rank, "x".repeat(length)), null, new double[] {rank}};
            COMM_WORLD.Sendrecv(out, 0, 3, OBJECT, next, 0, in, 0, 4, OBJECT, previous, 0);
            assertThat(in)
                    .containsExactly(new Point(previous, "x".repeat(length)), null, new double[] {previous}, null);
        }
    }

    public void probesGiveTypeAndCountAndTakeNothing() {
        Request large = COMM_WORLD.Isend(new double[100_000], 0, 100_000, DOUBLE, next, 1);
        Request objects = COMM_WORLD.Issend(new Object[] {"a", "b", "c"}, 0, 3, OBJECT, next, 2);
        assertThat(COMM_WORLD.Probe(previous, 2).Get_count(OBJECT)).isEqualTo(3);
        Status first = COMM_WORLD.Iprobe(ANY_SOURCE, ANY_TAG);
        assertThat(List.of(first.source, first.tag, first.Get_count(DOUBLE), first.Get_elements(DOUBLE)))
                .containsExactly(previous, 1, 100_000, 100_000);
        assertThat(COMM_WORLD.Iprobe(previous, 3)).isNull();
        COMM_WORLD.Barrier();
        assertThat(objects.Test()).as("a synchronous send that was only probed").isNull();
        COMM_WORLD.Barrier();
        COMM_WORLD.Recv(new Object[3], 0, 3, OBJECT, previous, 2);
        COMM_WORLD.Recv(new double[100_000], 0, 100_000, DOUBLE, previous, 1);
        Request.Waitall(new Request[] {large, objects});
    }

    public void sendsOfUpTo128KibDoNotWaitForTheirReceives() {
        int count = (128 << 10) / Integer.BYTES;
        int[] data = new int[count];
        for (int i = 0; i < 20; i++) {
            Arrays.fill(data, i);
            COMM_WORLD.Send(data, 0, count, INT, next, i);
        }
        COMM_WORLD.Isend(data, 0, count, INT, rank, 0).Wait();
        COMM_WORLD.Barrier();
        for (int i = 19; i >= 0; i--) {
            assertThat(COMM_WORLD.Probe(previous, i).Get_count(INT)).isEqualTo(count);
            COMM_WORLD.Recv(data, 0, count, INT, previous, i);
            assertThat(IntStream.of(data).distinct()).containsExactly(i);
        }
        COMM_WORLD.Recv(data, 0, count, INT, rank, 0);
        assertThat(data[count - 1]).isEqualTo(19);
    }

    public void sendsBeyondTheBufferWait() {
        byte[] data = new byte[128 << 10];
        Request[] sends = new Request[2 * SEND_BUFFER / data.length];
        Arrays.setAll(sends, _ -> COMM_WORLD.Isend(data, 0, data.length, BYTE, next, 0));
        assertThat(sends[sends.length - 1].Test()).isNull();
        COMM_WORLD.Barrier();
        for (int i = 0; i < sends.length; i++) {
            COMM_WORLD.Recv(data, 0, data.length, BYTE, previous, 0);
        }
        Request.Waitall(sends);
    }

    public void messagesMoveWhileTheirSenderIsAway() throws Exception {
        if (rank == 0) {
            COMM_WORLD.Send(numbers(0, 30_000), 0, 30_000, INT, 1, 0);
            Request large = COMM_WORLD.Isend(numbers(0, 500_000), 0, 500_000, INT, 1, 0);
            signal("sent");
            awaitSignal("received");
            large.Wait();
        } else if (rank == 1) {
            awaitSignal("sent");
            int[] in = new int[500_000];
            COMM_WORLD.Recv(in, 0, in.length, INT, 0, 0);
            COMM_WORLD.Recv(in, 0, in.length, INT, 0, 0);
            assertThat(in[499_999]).isEqualTo(499_999);
            signal("received");
        }
    }

    public void negativeAndLargeTagsStayApart() {
        int[] tags = {-1, Integer.MAX_VALUE, -99, Integer.MIN_VALUE, 0};
        int[] data = new int[1];
        for (int round = 0; round < 2; round++) {
            for (int tag : tags) {
                COMM_WORLD.Send(new int[] {tag}, 0, 1, INT, next, tag);
            }
        }
        for (int i = tags.length - 1; i >= 0; i--) {
            COMM_WORLD.Recv(data, 0, 1, INT, previous, tags[i]);
            assertThat(data).containsExactly(tags[i]);
        }
        for (int tag : tags) {
            assertThat(COMM_WORLD.Probe(previous, ANY_TAG).tag).isEqualTo(tag);
            assertThat(COMM_WORLD.Recv(data, 0, 1, INT, previous, ANY_TAG).tag).isEqualTo(tag);
        }
    }

    public void packedBuffersAndDerivedTypesArrive() {
        Buffer out = new Buffer(BufferFactory.create(200), MPI.SEND_OVERHEAD, 200);
        int position = COMM_WORLD.Pack(numbers(rank, 3), 0, 3, INT, out, 0);
        COMM_WORLD.Pack(new double[] {0.5}, 0, 1, DOUBLE, out, position);
        COMM_WORLD.Send(out, 0, 1, MPI.PACKED, next, 0);
        Buffer in = new Buffer(BufferFactory.create(200), MPI.RECV_OVERHEAD, 200);
        COMM_WORLD.Recv(in, 0, 1, MPI.PACKED, previous, 0);
        int[] ints = new int[3];
        double[] half = new double[1];
        COMM_WORLD.Unpack(in, COMM_WORLD.Unpack(in, 0, ints, 0, 3, INT), half, 0, 1, DOUBLE);
        assertThat(ints).isEqualTo(numbers(previous, 3));
        assertThat(half).containsExactly(0.5);

        Datatype everyOther = Datatype.Vector(3, 1, 2, INT);
        everyOther.Commit();
        COMM_WORLD.Sendrecv(numbers(0, 6), 0, 1, everyOther, next, 0, ints, 0, 3, INT, previous, 0);
        assertThat(ints).containsExactly(0, 2, 4);
    }

    public void aDatatypeWithNoMembersArrivesAndWritesNothing() {
        Datatype empty = Datatype.Struct(new int[0], new int[0], new Datatype[0]);
        empty.Commit();
        COMM_WORLD.Send(new int[] {1}, 0, 7, empty, next, 4);
        assertThat(COMM_WORLD.Probe(previous, ANY_TAG).tag).isEqualTo(4);
        int[] in = {2};
        assertThat(COMM_WORLD.Recv(in, 0, 7, empty, previous, 4).Get_count(empty))
                .isEqualTo(7);
        assertThat(in).containsExactly(2);
    }

    public void bufferedAndPersistentSendsArrive() {
        MPI.Buffer_attach(ByteBuffer.allocateDirect(100_000));
        int[] out = new int[10_000];
        int[] in = new int[10_000];
        Prequest[] both = {
            COMM_WORLD.Bsend_init(out, 0, out.length, INT, next, 0),
            COMM_WORLD.Recv_init(in, 0, in.length, INT, previous, 0)
        };
        for (int i = 1; i <= 3; i++) {
            Arrays.fill(out, i);
            Prequest.Startall(both);
            Request.Waitall(both);
            assertThat(in).containsOnly(i);
        }
        MPI.Buffer_detach();
    }

    public void aLongBufferedSendFromTheHeapArrives() {
        int[] in = new int[50_000];
        MPI.Buffer_attach(ByteBuffer.allocate(1 << 20));
        COMM_WORLD.Bsend(numbers(rank, in.length), 0, in.length, INT, next, 0);
        COMM_WORLD.Recv(in, 0, in.length, INT, previous, 0);
        assertThat(in).isEqualTo(numbers(previous, in.length));
        MPI.Buffer_detach();
    }

    public void waitingForAnyFindsTheOneThatEnds() {
        int[] in = new int[2];
        Request[] requests = {COMM_WORLD.Irecv(in, 0, 1, INT, previous, 0), COMM_WORLD.Irecv(in, 1, 1, INT, previous, 1)
        };
        COMM_WORLD.Send(new int[] {7}, 0, 1, INT, next, 1);
        assertThat(Request.Waitany(requests).index).isOne();
        COMM_WORLD.Barrier();
        if (rank != 0) {
            // The layer below has a wait of its own. Rank 0 sends last, so rank 1 has to wait in it.
            COMM_WORLD.Send(new int[] {8}, 0, 1, INT, next, 0);
        }
        assertThat(mpjdev.Request.iwaitany(new mpjdev.Request[] {requests[0].req}).index)
                .isZero();
        if (rank == 0) {
            COMM_WORLD.Send(new int[] {8}, 0, 1, INT, next, 0);
        }
        requests[0].Wait();
        assertThat(in).containsExactly(8, 7);
    }

    public void aTestOnTheDeviceAloneCompletesAReceive() throws Exception {
        ProcessID source = MpjIds.process(previous);
        Buffer in = new Buffer(BufferFactory.create(100), 0, 100);
        mpjdev.Request receive = MPJDev.dev.irecv(in, source, ANY_TAG, COMM_WORLD.mpjdevComm.recvctxt, null);
        COMM_WORLD.Send(new int[] {rank}, 0, 1, INT, next, 6);
        mpjdev.Status status;
        do {
            status = receive.itest();
        } while (status == null);
        assertThat(status.srcID).isEqualTo(source.uuid());
        assertThat(status.tag).isEqualTo(6);
        in.commit();
        int[] data = new int[1];
        COMM_WORLD.Unpack(in, 0, data, 0, 1, INT);
        assertThat(data).containsExactly(previous);
    }

    public void aCancelledReceiveTakesNothing() {
        int[] in = new int[2];
        Request cancelled = COMM_WORLD.Irecv(in, 0, 1, INT, previous, 0);
        cancelled.Cancel();
        assertThat(cancelled.Is_null()).isTrue();
        COMM_WORLD.Barrier();
        COMM_WORLD.Sendrecv(new int[] {5}, 0, 1, INT, next, 0, in, 1, 1, INT, previous, 0);
        assertThat(in).containsExactly(0, 5);
    }

    public void aTruncatedMessageIsAnErrorAndTheNextArrives() {
        COMM_WORLD.Send(new int[5_000], 0, 5_000, INT, next, 0);
        COMM_WORLD.Send(new int[] {1}, 0, 1, INT, next, 0);
        int[] in = new int[1];
        assertThatThrownBy(COMM_WORLD.Irecv(in, 0, 1, INT, previous, 0)::Wait)
                .hasMessageContainingAll("5000 elements", "larger count");
        COMM_WORLD.Recv(in, 0, 1, INT, previous, 0);
        assertThat(in).containsExactly(1);
    }

    public void communicatorsKeepTheirMessagesApart() {
        Intracomm copy = (Intracomm) COMM_WORLD.clone();
        int[] data = new int[1];
        copy.Send(new int[] {1}, 0, 1, INT, next, 0);
        COMM_WORLD.Sendrecv(new int[] {2}, 0, 1, INT, next, 0, data, 0, 1, INT, ANY_SOURCE, ANY_TAG);
        assertThat(data).containsExactly(2);
        copy.Recv(data, 0, 1, INT, previous, 0);
        assertThat(data).containsExactly(1);

        Intracomm side = COMM_WORLD.Split(rank % 2, rank);
        side.Allreduce(new int[] {rank}, 0, data, 0, 1, INT, MPI.SUM);
        assertThat(data).containsExactly(rank == 1 ? 1 : 2);
        Intercomm across = COMM_WORLD.Create_intercomm(side, 0, 1 - rank % 2, 9);
        if (rank < 2) {
            across.Sendrecv(new int[] {rank}, 0, 1, INT, 0, 0, data, 0, 1, INT, 0, 0);
            assertThat(data).containsExactly(1 - rank);
        }
    }

    public void threadsSendAndReceiveAtOnce() throws Exception {
        try (ExecutorService platform = Executors.newCachedThreadPool();
                ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<?>> all = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                int tag = i;
                all.add((i % 2 == 0 ? platform : virtual).submit(() -> {
                    int[] in = new int[1];
                    for (int n = 0; n < 50; n++) {
                        COMM_WORLD.Send(new int[] {n + tag}, 0, 1, INT, next, tag);
                        COMM_WORLD.Recv(in, 0, 1, INT, previous, tag);
                        assertThat(in).containsExactly(n + tag);
                    }
                }));
            }
            for (Future<?> thread : all) {
                thread.get();
            }
        }
    }

    public void initAfterFinalizeStartsAfresh() {
        for (int life = 0; life < 2; life++) {
            Intracomm old = COMM_WORLD;
            old.Send(new int[20_000], 0, 20_000, INT, next, 0);
            old.Send(new int[1], 0, 1, INT, next, 0);
            var _ = old.Irecv(new int[1], 0, 1, INT, previous, 1);
            MPI.Finalize();
            assertThatThrownBy(old::Barrier).hasStackTraceContaining("after MPI.Finalize");
            assertThat(MPI.Init(args)).containsExactly(folder.toString());
            COMM_WORLD.Barrier();
            assertThat(COMM_WORLD.Iprobe(ANY_SOURCE, ANY_TAG)).isNull();
            COMM_WORLD.Barrier();
        }
    }
}
