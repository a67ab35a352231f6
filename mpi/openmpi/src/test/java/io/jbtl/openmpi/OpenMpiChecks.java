package io.jbtl.openmpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.Datatype;
import mpi.DoubleInt;
import mpi.File;
import mpi.GraphComm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.UserFunction;

/** The program of {@link OpenMpiTest}, for four ranks. Its argument is a folder that they share. */
public final class OpenMpiChecks {
    interface Call {
        void run() throws MPIException;
    }

    private final Intracomm world = MPI.COMM_WORLD;
    private final int me;
    private final int next;
    private final int previous;

    private OpenMpiChecks() throws MPIException {
        me = world.getRank();
        next = (me + 1) % 4;
        previous = (me + 3) % 4;
    }

    public static void main(String[] args) throws Exception {
        refused(MPI.ERR_OTHER, "MPI.Init has not", MPI.COMM_WORLD::barrier);
        Path folder = Path.of(MPI.Init(args)[0]);
        if (args.length > 1) {
            MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 99, 0);
        }
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        var checks = new OpenMpiChecks();
        checks.messages();
        checks.bytesAndSlices();
        checks.inPlace();
        checks.operations();
        checks.neighbours();
        checks.betweenGroups();
        checks.files(folder.resolve("data"));
        checks.faults();
        checks.backwardsAndHuge();
        checks.noBufferOutlivesItsUse();
        PortChecks.serveTwoClients();
        var windows = new WindowChecks();
        windows.model();
        windows.contention();
        windows.pollOwnWindow();
        windows.passiveTarget(folder);
        windows.faults();
        MPI.Finalize();
        System.out.println("passed");
    }

    static void refused(int errorClass, String words, Call call) {
        MPIException e = catchThrowableOfType(MPIException.class, call::run);
        assertThat(e).hasMessageContaining(words);
        assertThat(e.getErrorClass()).as(e.getMessage()).isEqualTo(errorClass).isEqualTo(e.getErrorCode());
    }

    private void messages() throws MPIException {
        // A buffer counts from index 0 whatever its position, and a slice from its own start.
        IntBuffer out = MPI.newIntBuffer(3).put(me).put(7).put(8).position(1).limit(1);
        int[] in = new int[4];
        Request send = world.iSend(out, 2, MPI.INT, next, 5);
        Status status = world.recv(MPI.slice(in, 1), 3, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
        assertThat(in).containsExactly(0, previous, 7, 0);
        assertThat(new int[] {status.getSource(), status.getTag(), status.getCount(MPI.INT)})
                .containsExactly(previous, 5, 2);
        assertThat(Request.waitAny(new Request[] {MPI.REQUEST_NULL, send})).isEqualTo(1);
        assertThat(send.isNull()).isTrue();
        assertThat(Request.waitSome(new Request[] {send})).isNull();

        Prequest again = world.sendInit(out, 1, MPI.INT, next, 6);
        for (int i = 0; i < 2; i++) {
            again.start();
            var message = new Message();
            message.mProbe(previous, 6, world);
            assertThat(message.mRecv(in, 4, MPI.INT).getCount(MPI.INT)).isEqualTo(1);
            again.waitFor();
        }
        Request unanswered = world.iRecv(out, 1, MPI.INT, next, 99);
        unanswered.cancel();
        assertThat(unanswered.waitStatus().isCancelled()).isTrue();

        Intracomm copy = world.iDup();
        copy.getRequest().waitFor();
        assertThat(Intracomm.compare(world, copy)).isEqualTo(MPI.CONGRUENT);
        assertThat(copy.split(MPI.UNDEFINED, 0).isNull()).isTrue();
        assertThat(copy.splitType(Intracomm.TYPE_SHARED, -me, MPI.INFO_NULL).getRank())
                .isEqualTo(3 - me);
    }

    private void bytesAndSlices() throws MPIException {
        int[] got = new int[3];
        world.send(new int[] {-1, -1}, 2, MPI.SHORT, next, 0);
        world.recv(got, 4, MPI.BYTE, previous, 0);
        assertThat(got).containsExactly(-1, 0, 0);

        Datatype backwards = Datatype.createVector(3, 1, -1, MPI.INT);
        IntBuffer numbers = MPI.newIntBuffer(4).put(new int[] {1, 2, 3, 4});
        world.send(MPI.slice(numbers, 2), 1, backwards, next, 0);
        world.recv(got, 3, MPI.INT, previous, 0);
        assertThat(got).containsExactly(3, 2, 1);
        refused(MPI.ERR_BUFFER, "count 1", () -> world.send(MPI.slice(numbers, 1), 1, backwards, next, 0));
    }

    private void inPlace() throws MPIException {
        int[] all = new int[4];
        all[me] = me + 1;
        world.allGather(all, 1, MPI.INT);
        assertThat(all).containsExactly(1, 2, 3, 4);
        world.scatter(all, 1, MPI.INT, 2);
        assertThat(all[0]).isEqualTo(me == 2 ? 1 : me + 1);
        int[] terms = IntStream.range(0, 40_000).toArray();
        world.reduceScatterBlock(terms, 10_000, MPI.INT, MPI.SUM);
        assertThat(terms)
                .startsWith(IntStream.range(0, 10_000)
                        .map(i -> 4 * (10_000 * me + i))
                        .toArray());
    }

    private void operations() throws MPIException {
        ByteBuffer pairs = MPI.newByteBuffer(2 * MPI.doubleInt.getExtent());
        DoubleInt.Data second = MPI.doubleInt.getData(pairs, 1);
        second.putValue(me % 2);
        second.putIndex(me);
        world.iAllReduce(pairs, 2, MPI.DOUBLE_INT, MPI.MAXLOC).waitFor();
        assertThat(second.getIndex()).isEqualTo(1);

        double[] complex = {1, 1};
        world.allReduce(complex, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
        assertThat(complex).containsExactly(-4, 0);

        // As in Open MPI, a buffer's order() is not looked at, and the datatype overrides an array's type.
        ByteBuffer plain = ByteBuffer.allocateDirect(8);
        IntBuffer numbers = plain.duplicate().order(ByteOrder.nativeOrder()).asIntBuffer();
        numbers.put(1, 200);
        world.allReduce(plain, 2, MPI.INT, MPI.SUM);
        world.allReduce(MPI.slice(plain, 4), 1, MPI.INT, MPI.SUM);
        assertThat(numbers.get(1)).isEqualTo(3200);
        long[] bits = {Double.doubleToLongBits(1.5)};
        world.allReduce(bits, 1, MPI.DOUBLE, MPI.SUM);
        assertThat(Double.longBitsToDouble(bits[0])).isEqualTo(6);
        Datatype mixed =
                Datatype.createStruct(new int[] {1, 1}, new int[] {0, 8}, new Datatype[] {MPI.DOUBLE, MPI.INT});
        mixed.commit();
        refused(MPI.ERR_ARG, "mixed types", () -> world.allReduce(MPI.newByteBuffer(16), 1, mixed, MPI.SUM));

        int[] digits = {me + 1};
        world.scan(digits, 1, MPI.INT, appendDigits());
        assertThat(digits[0]).isEqualTo(new int[] {1, 12, 123, 1234}[me]);
    }

    private static Op appendDigits() {
        return new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        ((int[]) inOut)[0] = Integer.parseInt(((int[]) in)[0] + "" + ((int[]) inOut)[0]);
                    }
                },
                false);
    }

    private void neighbours() throws MPIException {
        // The first dimension has the same rank on both sides, and the second has an edge.
        CartComm grid = world.createCart(new int[] {2, 2}, new boolean[] {true, false}, false);
        int[] in = {-1, -1, -1, -1};
        grid.neighborAllToAll(IntStream.range(0, 4).map(i -> 10 * me + i).toArray(), 1, MPI.INT, in, 1, MPI.INT);
        int across = 10 * (me ^ 2);
        int beside = 10 * (me ^ 1);
        assertThat(in)
                .containsExactly(across + 1, across, me % 2 == 1 ? beside + 3 : -1, me % 2 == 0 ? beside + 2 : -1);

        GraphComm ring = world.createDistGraph(
                        new int[] {next}, new int[] {1}, new int[] {me}, new int[] {me + 5}, MPI.INFO_NULL, false)
                .dup();
        assertThat(ring.getDistGraphNeighbors().getSourceWeight(0)).isEqualTo(me + 5);
        ring.neighborAllGather(new int[] {me}, 1, MPI.INT, in, 1, MPI.INT);
        assertThat(in[0]).isEqualTo(next);
    }

    /** Rank 0 is one group, and the other three are the other. */
    private void betweenGroups() throws MPIException {
        boolean lone = me == 0;
        Intercomm inter = world.createIntercomm(world.split(lone ? 0 : 1, me), 0, lone ? 1 : 0, 3);
        int[] mine = {me + 1};
        int[] got = new int[3];
        inter.allGather(mine, 1, MPI.INT, got, 1, MPI.INT);
        assertThat(got).startsWith(lone ? new int[] {2, 3, 4} : new int[] {1});
        inter.allReduce(mine, got, 1, MPI.INT, appendDigits());
        assertThat(got[0]).isEqualTo(lone ? 234 : 1);

        int root = lone ? 1 : me == 2 ? MPI.ROOT : MPI.PROC_NULL;
        got[0] = me;
        inter.bcast(got, 1, MPI.INT, root);
        assertThat(got[0]).isEqualTo(lone ? 2 : me);
        inter.reduce(mine, got, 1, MPI.INT, MPI.SUM, root);
        assertThat(got[0]).isEqualTo(lone ? 2 : me == 2 ? 1 : me);
        inter.scatter(new int[] {7, 8, 9}, 1, MPI.INT, got, 1, MPI.INT, lone ? MPI.ROOT : 0);
        assertThat(got[0]).isEqualTo(lone ? 2 : 6 + me);
        inter.reduceScatterBlock(new int[] {1, 2, 3}, got, lone ? 3 : 1, MPI.INT, MPI.SUM);
        assertThat(got).startsWith(lone ? new int[] {3, 6, 9} : new int[] {me});
        assertThat(inter.merge(lone).getRank()).isEqualTo(previous);
    }

    private void files(Path path) throws Exception {
        String name = path.toString();
        refused(MPI.ERR_NO_SUCH_FILE, "data", () -> new File(world, name, MPI.MODE_RDONLY).close());
        File file = new File(
                world, "ufs:" + name, MPI.MODE_CREATE | MPI.MODE_EXCL | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
        file.setView(4L * me, MPI.INT, Datatype.createResized(MPI.INT, 0, 16), "native");
        file.writeAll(new int[] {me, me + 4}, 2, MPI.INT);
        assertThat(file.getByteOffset(file.getPosition())).isEqualTo(32 + 4L * me);
        file.sync();
        refused(
                MPI.ERR_TYPE,
                "overlap",
                () -> file.setView(0, MPI.INT, Datatype.createHVector(2, 1, 2, MPI.INT), "native"));
        file.setView(0, MPI.INT, MPI.INT, "native");
        file.seekShared(0, MPI.SEEK_END);
        file.writeOrdered(new int[] {8 + me}, 1, MPI.INT);
        file.setAtomicity(true);
        file.iWriteShared(IntBuffer.wrap(new int[] {12}), 1, MPI.INT).waitFor();
        file.sync();
        int[] all = new int[20];
        assertThat(file.readAt(0, all, 20, MPI.INT).getCount(MPI.INT)).isEqualTo(16);
        assertThat(all).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 12, 12, 12, 0, 0, 0, 0);
        assertThat(file.getPositionShared()).isEqualTo(16);
        refused(MPI.ERR_ARG, "offset -1", () -> file.readAt(-1, all, 1, MPI.INT));
        refused(
                MPI.ERR_FILE_EXISTS,
                "data",
                () -> new File(world, name, MPI.MODE_CREATE | MPI.MODE_EXCL | MPI.MODE_WRONLY).close());
        file.setView(0, MPI.INT, MPI.INT, "external32");
        file.readAtAll(1, all, 1, MPI.INT);
        assertThat(all[0]).isEqualTo(ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? 1 : 1 << 24);
        refused(MPI.ERR_NO_SPACE, "data", () -> file.preallocate(1L << 60));
        file.setSize(6);
        assertThat(file.getSize()).isEqualTo(6);
        file.close();
        assertThat(Files.exists(path)).isFalse();
    }

    private void backwardsAndHuge() throws MPIException {
        ByteBuffer direct = MPI.newByteBuffer(16).putInt(4, 5).putInt(8, 6);
        ByteBuffer heap = ByteBuffer.allocate(16)
                .order(ByteOrder.nativeOrder())
                .putInt(4, 5)
                .putInt(8, 6);
        // These slices are older than the type, and not all are MPI's.
        List<Buffer> slices = List.of(
                MPI.slice(heap, 8),
                direct.slice(8, 4),
                direct.asIntBuffer().slice(2, 1).asReadOnlyBuffer());
        Datatype back = Datatype.createVector(2, 1, -1, MPI.INT);
        for (Buffer slice : slices) {
            int[] got = new int[2];
            world.sendRecv(slice, 1, back, me, 0, got, 2, MPI.INT, me, 0);
            assertThat(got).containsExactly(6, 5);
        }
        refused(MPI.ERR_BUFFER, "count 1", () -> world.send(direct, 1, back, me, 0));
        Op add = new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        Arrays.setAll((int[]) inOut, i -> ((int[]) inOut)[i] + ((int[]) in)[i]);
                    }
                },
                true);
        int[] sums = {0, me, 1};
        world.allReduce(MPI.slice(sums, 2), 1, back, add);
        assertThat(sums).containsExactly(0, 6, 4);

        Datatype huge = Datatype.createVector(1 << 20, 1 << 20, 1 << 20, MPI.INT);
        assertThat(List.of(huge.getSize(), huge.getExtent(), world.packSize(1, huge)))
                .containsOnly(MPI.UNDEFINED);
    }

    private void noBufferOutlivesItsUse() throws Exception {
        ByteBuffer parent = MPI.newByteBuffer(1 << 20);
        var gone = new WeakReference<>(parent);
        world.sendRecvReplace(parent.slice(0, 8), 8, MPI.BYTE, next, 0, previous, 0);
        world.iAllReduce(parent.slice(0, 8), 8, MPI.BYTE, MPI.BOR).waitFor();
        world.allReduce(parent.slice(0, 8), 8, MPI.BYTE, MPI.BOR);
        parent = null;
        for (int i = 0; i < 20 && !gone.refersTo(null); i++) {
            System.gc();
            Thread.sleep(10);
        }
        assertThat(gone.get()).isNull();
    }

    private void faults() throws MPIException {
        int[] two = new int[2];
        refused(MPI.ERR_RANK, "send: dest 4", () -> world.send(two, 1, MPI.INT, 4, 0));
        refused(MPI.ERR_TAG, "tag -1", () -> world.send(two, 1, MPI.INT, 0, -1));
        refused(MPI.ERR_COUNT, "-1", () -> world.recv(two, -1, MPI.INT, 0, 0));
        refused(MPI.ERR_BUFFER, "count 3", () -> world.iRecv(MPI.newIntBuffer(2), 3, MPI.INT, 0, 0));
        refused(MPI.ERR_TYPE, "String", () -> world.bcast(new String[1], 1, MPI.DOUBLE, 0));
        refused(MPI.ERR_BUFFER, "count 2", () -> world.send(two, 2, MPI.DOUBLE, 0, 0));
        refused(MPI.ERR_BUFFER, "count 2", () -> world.send(IntBuffer.wrap(two).slice(0, 1), 2, MPI.INT, 0, 0));
        refused(MPI.ERR_OP, "predefined", MPI.SUM::free);
        refused(MPI.ERR_ROOT, "root 4", () -> world.bcast(two, 1, MPI.INT, 4));
        refused(MPI.ERR_OP, "MPI.BAND", () -> world.allReduce(new double[1], 1, MPI.DOUBLE, MPI.BAND));
        refused(MPI.ERR_TOPOLOGY, "no topology", () -> world.neighborAllGather(two, 1, MPI.INT, two, 1, MPI.INT));
        refused(
                MPI.ERR_UNSUPPORTED_OPERATION,
                "not supported",
                () -> world.spawn("java", new String[0], 1, MPI.INFO_NULL, 0, new int[1]));
        refused(
                MPI.ERR_TRUNCATE,
                "8 bytes",
                () -> world.sendRecv(two, 2, MPI.INT, next, 0, new int[1], 1, MPI.INT, previous, 0));
        Request tooShort = world.iRecv(MPI.newIntBuffer(1), 1, MPI.INT, previous, 1);
        world.send(two, 2, MPI.INT, next, 1);
        refused(MPI.ERR_TRUNCATE, "getStatus", () -> {
            while (tooShort.getStatus() == null) {
                Thread.onSpinWait();
            }
        });
    }
}
