package io.jbtl.mpi;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files beside a serial model. All ranks draw the same views and accesses from one seed, and keep the file's bytes. */
class FileModelTest {
    private static final int RANKS = 3;
    private static final ByteOrder NATIVE = ByteOrder.nativeOrder();

    @TempDir
    Path folder;

    private TeamFile open(Team team) {
        return team.openFile(folder.resolve("data"), Set.of(CREATE, READ, WRITE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "always"})
    void accessesThroughAnyViewMatchTheModel(String locks) {
        Jobs.run(Jobs.plain(RANKS).set("mpi_file_locks", locks), mpi -> {
            Random random = new Random(3);
            var model = new Model();
            try (TeamFile file = open(mpi.world())) {
                for (int step = 0; step < 150; step++) {
                    step(mpi.world(), file, model, random, step % 30 == 7);
                }
                file.sync();
                assertThat(Files.readAllBytes(folder.resolve("data")))
                        .isEqualTo(Arrays.copyOf(model.bytes, model.size));
            }
        });
    }

    private static final class Model {
        final byte[] bytes = new byte[16 << 20];
        int size;
    }

    /** The ranks take turns at tiles of one filetype, so their accesses interleave and never overlap. */
    private static void step(Team world, TeamFile file, Model model, Random random, boolean large) {
        TypeModel type;
        do {
            type = TypeModel.random(random, TypeModel.PRIMITIVES, 1, random.nextInt(3));
        } while (type.type().size() == 0
                || type.type().trueLowerBound() < 0
                || !((TypeMap) type.type()).isAscending(1));
        int[] tile = type.positions(1);
        int pitch = (int) type.type().trueExtent() + random.nextInt(2);
        // Some accesses cross the border between two stripes.
        int displacement = random.nextInt(3) * ((1 << 20) - 200) + random.nextInt(100);
        int most = large ? (8 << 20) / (RANKS * pitch) * tile.length : 400;
        boolean writes = random.nextBoolean();
        boolean collective = large || random.nextBoolean();
        int me = world.rank();
        file.setView(
                displacement + (long) me * pitch, Datatype.BYTE, type.type().resized(0, (long) RANKS * pitch), NATIVE);
        for (int rank = 0; rank < RANKS; rank++) {
            int offset = random.nextInt(50);
            byte[] data = new byte[random.nextInt(8) == 0 ? 0 : random.nextInt(most)];
            random.nextBytes(data);
            int moved = 0;
            for (; moved < data.length; moved++) {
                int visible = offset + moved;
                int at = displacement + (visible / tile.length * RANKS + rank) * pitch + tile[visible % tile.length];
                if (writes) {
                    model.bytes[at] = data[moved];
                    model.size = Math.max(model.size, at + 1);
                } else if (at < model.size) {
                    data[moved] = model.bytes[at];
                } else {
                    break;
                }
            }
            Datatype local = random.nextBoolean() ? Datatype.BYTE : Datatype.BYTE.resized(0, 2);
            if (rank == me) {
                Span span = Span.of(new byte[2 * data.length], 0, data.length, local);
                file.seek(offset);
                if (writes) {
                    Span.of(data).copyTo(span);
                    assertThat(
                                    collective
                                            ? file.writeAll(TeamFile.AT_POINTER, span)
                                            : file.write(TeamFile.AT_POINTER, span))
                            .isEqualTo(moved);
                } else {
                    assertThat(
                                    collective
                                            ? file.readAll(TeamFile.AT_POINTER, span)
                                            : file.read(TeamFile.AT_POINTER, span))
                            .isEqualTo(moved);
                    byte[] read = new byte[data.length];
                    span.copyTo(Span.of(read));
                    Arrays.fill(data, moved, data.length, (byte) 0);
                    assertThat(Arrays.mismatch(read, data)).isEqualTo(-1);
                }
                assertThat(file.pointer()).isEqualTo(offset + moved);
            }
        }
    }

    @Test
    void anInterleavedCollectiveMakesFewSystemCalls() {
        Path calls = Path.of("/proc/thread-self/io");
        Jobs.run(Jobs.plain(RANKS), mpi -> {
            int me = mpi.world().rank();
            try (TeamFile file = open(mpi.world())) {
                file.setView(4L * me, Datatype.INT, Datatype.INT.resized(0, 4 * RANKS), NATIVE);
                int[] values =
                        IntStream.range(0, 200_000).map(i -> RANKS * i + me).toArray();
                String before = Files.readString(calls);
                var _ = file.writeAll(0, Span.of(values));
                assertThat(writeCalls(Files.readString(calls)) - writeCalls(before))
                        .isBetween(1L, 100L);
                file.setView(0, Datatype.INT, Datatype.INT, NATIVE);
                int[] all = new int[RANKS * values.length];
                var _ = file.read(0, Span.of(all));
                assertThat(all).isEqualTo(IntStream.range(0, all.length).toArray());
            }
        });
    }

    private static long writeCalls(String counts) {
        return Long.parseLong(counts.replaceAll("(?s).*syscw: (\\d+).*", "$1"));
    }

    @Test
    void neitherAHugeViewNorAHugeItemTakesMemory() {
        Jobs.run(Jobs.plain(1), mpi -> {
            try (TeamFile file = open(mpi.world())) {
                file.setView(0, Datatype.LONG, Datatype.LONG.vector(1L << 40, 1, 2), NATIVE);
                assertThat(file.write(0, Span.of(new long[10]))).isEqualTo(80);
                assertThat(file.end()).isEqualTo(10);
                assertThat(file.byteOffset((1L << 40) - 1)).isEqualTo((1L << 44) - 16);
                // One item of 8 GiB, all of whose blocks are the same memory.
                Span huge = Span.of(new long[1], 0, 1, Datatype.LONG.vector(1L << 30, 1, 0));
                assertThat(file.read(0, huge)).isEqualTo(80);
            }
        });
    }

    @Test
    void theOtherByteOrderReversesEachNumberOfAStruct() {
        Datatype pair = Datatype.struct(
                        new long[] {1, 1}, new long[] {0, 2}, new Datatype[] {Datatype.SHORT, Datatype.LONG})
                .resized(0, 10);
        int pairs = 150_000;
        Jobs.run(Jobs.plain(1), mpi -> {
            ByteBuffer own = ByteBuffer.allocate(10 * pairs).order(NATIVE);
            ByteBuffer external = ByteBuffer.allocate(10 * pairs);
            for (int i = 0; i < pairs; i++) {
                own.putShort((short) i).putLong(3L * i);
                external.putShort((short) i).putLong(3L * i);
            }
            try (TeamFile file = open(mpi.world())) {
                file.setView(0, Datatype.BYTE, Datatype.BYTE, ByteOrder.BIG_ENDIAN);
                var _ = file.write(0, Span.of(own.array(), 0, pairs, pair));
                assertThat(Files.readAllBytes(folder.resolve("data"))).isEqualTo(external.array());
                byte[] back = new byte[10 * pairs];
                var _ = file.read(0, Span.of(back, 0, pairs, pair));
                assertThat(back).isEqualTo(own.array());
            }
        });
    }

    @Test
    void tilesMayInterleaveAndAViewMayBeEmpty() {
        Jobs.run(Jobs.plain(1), mpi -> {
            try (TeamFile file = open(mpi.world())) {
                file.setView(0, Datatype.BYTE, Datatype.BYTE.vector(2, 1, 3).resized(0, 1), NATIVE);
                var _ = file.writeAll(0, Span.of(new byte[] {1, 2, 3, 4, 5, 6}));
                assertThat(Files.readAllBytes(folder.resolve("data"))).containsExactly(1, 3, 5, 2, 4, 6);
                file.setView(12, Datatype.INT, Datatype.INT.contiguous(0), NATIVE);
                assertThat(file.byteOffset(0)).isEqualTo(12);
                assertThat(file.readAll(0, Span.of(new int[1]))).isZero();
            }
        });
    }

    @Test
    void anInterruptClosesNothingEvenUnderALock() {
        Jobs.run(Jobs.plain(1), mpi -> {
            try (TeamFile file = open(mpi.world())) {
                file.setAtomic(true);
                Thread.currentThread().interrupt();
                assertThat(file.write(0, Span.of(new long[2]))).isEqualTo(16);
                file.sync();
                assertThat(Thread.interrupted()).isTrue();
                assertThat(file.size()).isEqualTo(16);
            }
        });
    }

    @Test
    void aFullDiskIsNamedOnEveryMember() {
        Jobs.run(Jobs.plain(2), mpi -> {
            try (TeamFile full = mpi.world().openFile(Path.of("/dev/full"), Set.of(WRITE));
                    TeamFile file = open(mpi.world())) {
                full.setView(mpi.world().rank(), Datatype.BYTE, Datatype.BYTE.resized(0, 2), NATIVE);
                for (Runnable call : List.<Runnable>of(
                        () -> full.writeAll(0, Span.of(new byte[8])), () -> file.preallocate(1L << 60))) {
                    assertThatThrownBy(call::run)
                            .isInstanceOfSatisfying(
                                    FileException.class,
                                    e -> assertThat(e.reason()).isEqualTo(FileException.Reason.NO_SPACE));
                }
            }
        });
    }

    @Test
    void preallocatingFillsHolesAndKeepsData() throws Exception {
        Jobs.run(Jobs.plain(1), mpi -> {
            try (TeamFile file = open(mpi.world())) {
                var _ = file.write(3 << 20, Span.of(new byte[] {7}));
                file.preallocate(4 << 20);
                file.sync();
            }
        });
        byte[] expected = new byte[4 << 20];
        expected[3 << 20] = 7;
        assertThat(Files.readAllBytes(folder.resolve("data"))).isEqualTo(expected);
        Process du = new ProcessBuilder("du", "-k", folder.resolve("data").toString()).start();
        assertThat(Integer.parseInt(du.inputReader().readLine().replaceAll("\\s.*", "")))
                .isGreaterThanOrEqualTo(4096);
    }

    /** The victim dies after a random number of its messages. Only rank 0 aggregates, and it keeps the file open until the other survivor has returned. */
    @Test
    void aDeathInAMergedAccessLeavesNoSurvivorWaiting() throws Exception {
        Files.write(folder.resolve("data"), new byte[1 << 20]);
        for (int seed = 0; seed < 30; seed++) {
            var returned = new CountDownLatch(2);
            Jobs.plain(RANKS)
                    .set("btl_memory_kill_rank", 1)
                    .set("btl_memory_kill_within", 150)
                    .set("btl_memory_seed", seed)
                    // The victim is only cut off, and would wait for the others as it closes.
                    .set("btl_base_close_timeout", "50ms")
                    .run(btl -> {
                        try (btl;
                                Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
                            readUntilDeath(mpi, returned);
                        } catch (BtlException e) {
                            // The death came while the file was being opened, or this rank is the victim.
                            if (btl.rank() != 1) {
                                returned.countDown();
                            }
                        }
                    });
        }
    }

    private void readUntilDeath(Mpi mpi, CountDownLatch returned) throws InterruptedException {
        int rank = mpi.world().rank();
        TeamFile file = open(mpi.world());
        file.setView(rank * 512L, Datatype.BYTE, Datatype.BYTE.contiguous(512).resized(0, RANKS * 512), NATIVE);
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 1000; i++) {
                        var _ = file.readAll(0, Span.of(new byte[1 << 18]));
                    }
                })
                .isInstanceOf(BtlException.class);
        if (rank != 1) {
            returned.countDown();
            for (int i = 0; !returned.await(1, TimeUnit.MILLISECONDS); i++) {
                assertThat(i).as("milliseconds that the other survivor waits").isLessThan(20_000);
                mpi.progress();
            }
            assertThatThrownBy(file::close).isInstanceOf(BtlException.class);
        }
    }
}
