package io.jbtl.integration.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.bootstrap.directory.DirectoryBootstrapFactory;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.provider.Bootstrap;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The programs of {@link HardUseTest}, each named by the argument. Rank 0 prints "ok" at the end. */
final class HardUse {
    private final Mpi mpi;
    private final Team world;
    private final int me;

    private HardUse(Mpi mpi) {
        this.mpi = mpi;
        world = mpi.world();
        me = world.rank();
    }

    public static void main(String[] args) throws Exception {
        Btl.Builder layer = Btl.builder();
        if (args[0].equals("outage")) {
            layer.bootstrap(
                    onSeparateMachines(new DirectoryBootstrapFactory().open().orElseThrow()));
        }
        try (Btl btl = layer.open();
                Mpi mpi = Mpi.open(btl, args[0].equals("virtualThreads") ? Threading.MULTIPLE : Threading.SINGLE)) {
            HardUse.class.getDeclaredMethod(args[0]).invoke(new HardUse(mpi));
        }
        System.out.print(RankSupport.rank() == 0 ? "ok\n" : "");
    }

    private static Bootstrap onSeparateMachines(Bootstrap real) {
        return (Bootstrap) java.lang.reflect.Proxy.newProxyInstance(
                HardUse.class.getClassLoader(),
                new Class<?>[] {Bootstrap.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "oneMachine" -> false;
                    case "node" -> arguments[0];
                    default -> method.invoke(real, arguments);
                });
    }

    void exchange() {
        int[] out = new int[2048 * world.size()];
        int[] in = out.clone();
        for (int round = 0; round < 15; round++) {
            Arrays.fill(out, me + round);
            world.alltoall(Span.of(out), Span.of(in));
            for (int peer = 0; peer < world.size(); peer++) {
                assertThat(in[2048 * peer + 2047]).isEqualTo(peer + round);
            }
        }
    }

    private void fillSharedMemory() {
        if (me == 0) {
            assertThatThrownBy(() -> Files.write(Path.of("/dev/shm/filler"), new byte[65 << 20]))
                    .isInstanceOf(IOException.class);
        }
        RankSupport.barrier();
    }

    void fullAfterContact() {
        world.barrier();
        fillSharedMemory();
        exchange();
        mpi.free(mpi.allocate(1 << 20));
    }

    void fullBeforeContact() throws IOException, InterruptedException {
        fillSharedMemory();
        assertThatThrownBy(() -> world.recv(Span.empty(), 1 - me, 0))
                .hasMessageContainingAll("/dev/shm", "MiB")
                .isNotInstanceOf(PeerException.class);
        // The service thread goes on trying. Its failures must not reach a call that comes when there is room again.
        Thread.sleep(2500);
        RankSupport.barrier();
        Files.deleteIfExists(Path.of("/dev/shm/filler"));
        RankSupport.barrier();
        exchange();
    }

    void manyAllocations() throws Exception {
        world.barrier();
        long before = descriptors().size();
        List<MemorySegment> held = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            while (held.size() < 1000) {
                MemorySegment memory = mpi.allocate(4096);
                assertThat(memory.toArray(ValueLayout.JAVA_LONG)).containsOnly(0);
                held.add(memory.fill((byte) 1));
            }
            assertThat(descriptors().size() - before).isLessThan(40);
            while (held.size() > 10) {
                mpi.free(held.remove(held.size() / 2));
            }
            world.barrier();
        }
    }

    void noDescriptors() throws Exception {

        if (me < 2) {
            world.sendrecv(Span.empty(), 1 - me, 0, Span.empty(), 1 - me, 0, Status.create());
        }
        List<Closeable> hoard = new ArrayList<>();
        if (me == 0) {
            try {
                while (hoard.size() < 100_000) {
                    hoard.add(new FileInputStream("/dev/null"));
                }
            } catch (IOException expected) {
                Thread.sleep(1500);
            }
            world.send(Span.empty(), 1, 1);
            BtlException refusal = null;
            try {
                world.recv(Span.empty(), 2, 0);
            } catch (BtlException e) {
                refusal = e;
            }
            for (Closeable file : hoard) {
                file.close();
            }
            assertThat(refusal).hasMessageContaining("ulimit -n").isNotInstanceOf(PeerException.class);
        }
        if (me > 0) {
            world.recv(Span.empty(), me - 1, 1);
            world.send(Span.empty(), (me + 1) % 3, me % 2);
        }
        exchange();
    }

    private static Set<Path> descriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.filter(link -> target(link).contains("ucx_shm_posix")).collect(Collectors.toSet());
        }
    }

    private static String target(Path link) {
        try {
            return Files.readSymbolicLink(link).toString();
        } catch (IOException closed) {
            return "";
        }
    }

    void outOfMemory() throws InterruptedException {
        exchange();
        if (me == 0) {
            Object[] chain = null;
            long start = System.nanoTime();
            while (System.nanoTime() - start < 1_500_000_000L) {
                try {
                    chain = new Object[] {chain, new long[System.nanoTime() - start < 300_000_000 ? 1000 : 0]};
                } catch (OutOfMemoryError caught) {
                    Thread.sleep(50);
                }
            }
        }
        exchange();
        // A link at another level needs the service thread to wire it up.
        world.iduplicate(3).team().barrier();
    }

    void earlyLeaver() throws InterruptedException {
        if (me == 1) {
            Thread.sleep(2000);
            world.send(Span.of(new int[1]), 0, 0);
        } else if (me == 0) {
            Thread.sleep(500);
            assertThat(world.recv(Span.of(new int[1]), Team.ANY_SOURCE, 0)).isEqualTo(4);
            assertThatThrownBy(() -> world.recv(Span.empty(), Team.ANY_SOURCE, 0))
                    .isInstanceOf(PeerException.class);
        }
    }

    /** Rank 1 computes until rank 0's call has returned. */
    void lateFree() {
        MemorySegment memory = mpi.allocate(1 << 20);
        for (int round = 0; round < 3; round++) {
            world.bcast(Span.of(memory), 0);
        }
        if (me == 0) {
            mpi.free(memory);
        }
        RankSupport.barrier();
        exchange();
    }

    /** The busy thread stops only once twenty others have had their turns on its one carrier. */
    void virtualThreads() throws InterruptedException {
        AtomicInteger turns = new AtomicInteger();
        Thread busy = Thread.startVirtualThread(() -> {
            int[] least = {0};
            while (least[0] < 20) {
                least[0] = turns.get();
                world.allreduce(Span.of(least), Span.of(least), Op.MIN);
            }
        });
        for (int i = 0; i < 20; i++) {
            Thread.sleep(10);
            Thread.startVirtualThread(turns::incrementAndGet).join();
        }
        busy.join();
    }

    void outage() throws Exception {
        RankSupport.barrier();
        if (me == 0) {
            assertThat(new ProcessBuilder("ip", "link", "set", "lo", "down")
                            .start()
                            .waitFor())
                    .isZero();
            new ProcessBuilder("sh", "-c", "sleep 5; ip link set lo up").start();
        }
        RankSupport.barrier();
        exchange();
    }

    /** Rank 0 leaves its own queue as a writer would that died with a place taken. The queue starts with its head. */
    void killedWriter() throws IOException {
        Set<Path> older = descriptors();
        RankSupport.barrier();
        exchange();
        RankSupport.barrier();
        if (me == 0) {
            Path queue = descriptors().stream()
                    .filter(link -> !older.contains(link))
                    .min(Comparator.comparingLong(link -> link.toFile().length()))
                    .orElseThrow();
            try (FileChannel file = FileChannel.open(queue, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                ByteBuffer head =
                        file.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES).order(ByteOrder.nativeOrder());
                head.putLong(0, head.getLong(0) + 1);
            }
        }
        RankSupport.barrier();
        if (me == 2) {
            Runtime.getRuntime().halt(0);
        } else if (me == 1) {
            world.send(Span.empty(), 0, 0);
            assertThatThrownBy(() -> world.recv(Span.empty(), 0, 0)).isInstanceOf(PeerException.class);
        } else {
            assertThatThrownBy(() -> world.recv(Span.empty(), 1, 0)).hasMessageContaining("blocked it");
        }
    }
}
