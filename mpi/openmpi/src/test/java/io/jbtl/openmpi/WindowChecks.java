package io.jbtl.openmpi;

import static io.jbtl.openmpi.OpenMpiChecks.refused;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Win;

/** The part of {@link OpenMpiChecks} that concerns windows. */
final class WindowChecks {
    private static final int INTS = 5000;
    private static final int ERR_RMA_RANGE = 68;

    private final Intracomm world = MPI.COMM_WORLD;
    private final int me;
    private final int size;

    WindowChecks() throws MPIException {
        me = world.getRank();
        size = world.getSize();
    }

    /** Returns a created, an allocated or a dynamic window of zeros, whose only reference to its buffer is its own. */
    private Win window(int kind) throws MPIException {
        Win window = switch (kind) {
            case 0 ->
                new Win(MPI.slice(MPI.newByteBuffer(4 * INTS + me % 2), me % 2), 4 * INTS, 1, MPI.INFO_NULL, world);
            case 1 -> new Win(4 * INTS, 1, MPI.INFO_NULL, world, MPI.newByteBuffer(0), Win.FLAVOR_PRIVATE);
            default -> new Win(MPI.INFO_NULL, world);
        };
        if (kind == 2) {
            IntBuffer empty = MPI.newIntBuffer(0);
            window.attach(empty, 0);
            window.attach(MPI.newIntBuffer(INTS), INTS);
            window.detach(empty);
        }
        window.setErrhandler(MPI.ERRORS_RETURN);
        System.gc();
        world.barrier();
        return window;
    }

    private static int[] ints(IntBuffer buffer) {
        return IntStream.range(0, buffer.capacity()).map(buffer::get).toArray();
    }

    /** All ranks draw the same accesses from one seed, and keep every rank's memory in a serial model. */
    void model() throws MPIException {
        Op[] ops = {MPI.SUM, MPI.MAX, MPI.BXOR, MPI.REPLACE, MPI.NO_OP};
        IntBinaryOperator[] meanings = {Integer::sum, Math::max, (a, b) -> a ^ b, (a, _) -> a, (_, b) -> b};
        for (int kind = 0; kind < 3; kind++) {
            Win window = window(kind);
            int[][] model = new int[size][INTS];
            Random random = new Random(kind);
            for (int step = 0; step < 90; step++) {
                int origin = random.nextInt(size);
                int target = random.nextInt(size);
                int blocks = 1 + random.nextInt(4);
                int length = 1 + random.nextInt(step % 8 == 0 ? 1000 : 3);
                int stride = length + random.nextInt(3);
                int at = random.nextInt(INTS - blocks * stride);
                int count = blocks * length;
                int[] places = IntStream.range(0, count)
                        .map(i -> at + i / length * stride + i % length)
                        .toArray();
                int[] data = random.ints(count).toArray();
                int[] before =
                        IntStream.of(places).map(place -> model[target][place]).toArray();
                int call = random.nextInt(4);
                int op = call == 0 ? 3 : call == 1 ? 4 : random.nextInt(call == 2 ? 4 : 5);
                for (int i = 0; i < count; i++) {
                    model[target][places[i]] = meanings[op].applyAsInt(data[i], before[i]);
                }

                Datatype type = Datatype.createVector(blocks, length, stride, MPI.INT);
                boolean gaps = random.nextBoolean();
                Datatype local = gaps ? Datatype.createResized(MPI.INT, 0, 8) : MPI.INT;
                IntBuffer out = MPI.newIntBuffer(2 * count);
                IntBuffer in = MPI.newIntBuffer(2 * count);
                IntStream.range(0, count).forEach(i -> out.put(gaps ? 2 * i : i, data[i]));
                inEpoch(window, step % 3, origin, target, () -> {
                    switch (call) {
                        case 0 -> window.put(out, count, local, target, 4 * at, 1, type);
                        case 1 -> window.get(in, count, local, target, 4 * at, 1, type);
                        case 2 -> window.accumulate(out, count, local, target, 4 * at, 1, type, ops[op]);
                        default ->
                            window.getAccumulate(out, count, local, in, count, local, target, 4 * at, 1, type, ops[op]);
                    }
                });
                if (me == origin && call % 2 == 1) {
                    assertThat(IntStream.range(0, count)
                                    .map(i -> in.get(gaps ? 2 * i : i))
                                    .toArray())
                            .isEqualTo(before);
                }
            }
            IntBuffer own = MPI.newIntBuffer(INTS);
            window.fence(0);
            window.get(own, INTS, MPI.INT, me, 0, INTS, MPI.INT);
            window.fence(MPI.MODE_NOSUCCEED);
            assertThat(ints(own)).isEqualTo(model[me]);
            window.free();
        }
    }

    private void inEpoch(Win window, int style, int origin, int target, OpenMpiChecks.Call access) throws MPIException {
        Group all = world.getGroup();
        if (style == 0) {
            window.fence(0);
        }
        if (style == 1 && me == target) {
            window.post(all.incl(new int[] {origin}), 0);
        }
        if (me == origin) {
            if (style == 1) {
                window.start(all.incl(new int[] {target}), 0);
            } else if (style == 2) {
                window.lock(MPI.LOCK_EXCLUSIVE, target, 0);
            }
            access.run();
            if (style == 1) {
                window.complete();
            } else if (style == 2) {
                window.unlock(target);
            }
        }
        if (style == 1 && me == target) {
            window.waitFor();
        }
        if (style == 0) {
            window.fence(MPI.MODE_NOSUCCEED);
        }
        world.barrier();
    }

    /** Three counters: one under the exclusive lock, one by fetch-and-add, and one by compare-and-swap. */
    void contention() throws MPIException {
        IntBuffer one = MPI.newIntBuffer(1).put(0, 1);
        IntBuffer seen = MPI.newIntBuffer(3);
        IntBuffer next = MPI.newIntBuffer(1);
        IntBuffer expected = MPI.newIntBuffer(1);
        for (int kind = 0; kind < 3; kind++) {
            Win window = window(kind);
            int times = kind == 1 ? 200 : 20;
            for (int i = 0; i < times; i++) {
                window.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
                window.rGet(seen, 1, MPI.INT, 0, 0, 1, MPI.INT).waitFor();
                window.put(next.put(0, seen.get(0) + 1), 1, MPI.INT, 0, 0, 1, MPI.INT);
                window.unlock(0);
                window.lockAll(0);
                window.fetchAndOp(one, seen, MPI.INT, 0, 4, MPI.SUM);
                do {
                    expected.put(0, seen.get(0));
                    window.compareAndSwap(next.put(0, seen.get(0) + 1), expected, seen, MPI.INT, 0, 8);
                } while (seen.get(0) != expected.get(0));
                window.unlockAll();
            }
            window.fence(0);
            window.get(seen, 3, MPI.INT, 0, 0, 3, MPI.INT);
            window.fence(0);
            assertThat(ints(seen)).containsOnly(times * size);
            window.free();
        }
    }

    /** Rank 0 polls a counter in its own window, by a fetch and then under the exclusive lock, while the others raise it. */
    void pollOwnWindow() throws MPIException {
        IntBuffer one = MPI.newIntBuffer(1).put(0, 1);
        IntBuffer seen = MPI.newIntBuffer(1);
        for (int kind = 0; kind < 6; kind++) {
            Win window = window(kind % 3);
            long start = System.nanoTime();
            for (int i = 0; me == 0 ? i == 0 || seen.get(0) < 10 * (size - 1) : i < 10; i++) {
                assertThat(System.nanoTime() - start).isLessThan(20_000_000_000L);
                window.lock(kind < 3 ? MPI.LOCK_SHARED : MPI.LOCK_EXCLUSIVE, 0, 0);
                window.fetchAndOp(one, seen, MPI.INT, 0, 0, me == 0 ? MPI.NO_OP : MPI.SUM);
                window.unlock(0);
            }
            window.free();
        }
    }

    /** The target stays out of MPI until the origin says, through a file, that it has finished. */
    void passiveTarget(Path folder) throws Exception {
        for (int kind = 0; kind < 3; kind++) {
            Win window = window(kind);
            Path done = folder.resolve("done-" + kind);
            if (me == 0) {
                window.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
                window.accumulate(MPI.newIntBuffer(INTS), INTS, MPI.INT, 1, 0, INTS, MPI.INT, MPI.SUM);
                window.unlock(1);
                Files.createFile(done);
            }
            for (int naps = 0; !Files.exists(done); naps++) {
                assertThat(naps).isLessThan(3000);
                Thread.sleep(10);
            }
            window.free();
        }
    }

    void faults() throws MPIException {
        IntBuffer ones = MPI.newIntBuffer(2).put(0, 1).put(1, 1);
        int peer = (me + 1) % size;
        for (int kind = 0; kind < 3; kind++) {
            Win window = window(kind);
            refused(MPI.ERR_RMA_SYNC, "no epoch", () -> window.put(ones, 1, MPI.INT, peer, 0, 1, MPI.INT));
            refused(MPI.ERR_RMA_SYNC, "not locked", () -> window.unlock(peer));
            refused(MPI.ERR_RMA_SYNC, "no start", window::complete);
            window.lock(MPI.LOCK_SHARED, peer, 0);
            refused(MPI.ERR_RMA_SYNC, "no epoch", () -> window.put(ones, 1, MPI.INT, me, 0, 1, MPI.INT));
            refused(MPI.ERR_RMA_SYNC, "lock", window::free);
            refused(MPI.ERR_RANK, "rank " + size, () -> window.put(ones, 1, MPI.INT, size, 0, 1, MPI.INT));
            for (int displacement : new int[] {4 * INTS - 4, -4, Integer.MAX_VALUE}) {
                refused(
                        ERR_RMA_RANGE,
                        "rank " + peer,
                        () -> window.put(ones, 2, MPI.INT, peer, displacement, 2, MPI.INT));
                refused(
                        ERR_RMA_RANGE,
                        "rank " + peer,
                        () -> window.accumulate(ones, 2, MPI.INT, peer, displacement, 2, MPI.INT, MPI.SUM));
            }
            IntBuffer all = MPI.newIntBuffer(INTS);
            window.get(all, INTS, MPI.INT, peer, 0, INTS, MPI.INT);
            window.unlock(peer);
            assertThat(ints(all)).containsOnly(0);

            // The side that receives may be the larger.
            window.lock(MPI.LOCK_EXCLUSIVE, peer, 0);
            window.put(ones, 2, MPI.INT, peer, 0, 1, Datatype.createVector(3, 1, 2, MPI.INT));
            window.flush(peer);
            window.get(all, INTS, MPI.INT, peer, 0, 5, MPI.INT);
            refused(MPI.ERR_ARG, "float", () -> window.accumulate(ones, 1, MPI.FLOAT, peer, 0, 1, MPI.INT, MPI.SUM));
            window.unlock(peer);
            assertThat(ints(all)).startsWith(1, 0, 1, 0, 0, 0);
            window.free();
            refused(MPI.ERR_WIN, "freed", () -> window.fence(0));
        }
        Win overstated = new Win(ones, 4, 1, MPI.INFO_NULL, world);
        overstated.setErrhandler(MPI.ERRORS_RETURN);
        overstated.fence(0);
        refused(ERR_RMA_RANGE, "the 8 bytes", () -> overstated.put(ones, 1, MPI.INT, peer, 2, 1, MPI.INT));
        overstated.free();
        // One rank's mistake must not leave the others waiting.
        refused(
                me == 0 ? MPI.ERR_ARG : MPI.ERR_OTHER,
                me == 0 ? "unit" : "rank 0",
                () -> new Win(ones, 2, me, MPI.INFO_NULL, world).free());
        refused(
                me == 0 ? MPI.ERR_SIZE : MPI.ERR_OTHER,
                me == 0 ? "negative" : "rank 0",
                () -> new Win(ones, me == 0 ? -1 : 2, 1, MPI.INFO_NULL, world).free());
    }
}
