package io.jbtl.integration.cards;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.bench.cards.PeerRegion;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.Btl;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The ranks of {@link TwoLinksTest}. */
final class TwoLinks {
    private static final int BYTES = 1 << 20;

    private TwoLinks() {}

    public static void main(String[] args) {
        switch (args[0]) {
            case "shares" -> {
                atOrigin((_, region) -> assertShared(() -> region.checkFences(0, 32)));
                arrays();
            }
            case "route" ->
                atOrigin((_, region) -> {
                    region.checkFences(0, 4);
                    System.out.println(region.route().device());
                });
            default -> {
                int[] seeds = IntStream.range(Integer.parseInt(args[1]), Integer.parseInt(args[2]))
                        .toArray();
                Arrays.stream(seeds).forEach(seed -> atOrigin((btl, region) -> cut(btl, region, seed)));
                if (RankSupport.rank() == 0) {
                    System.out.println(seeds.length + " cuts");
                }
            }
        }
    }

    private static void atOrigin(BiConsumer<Btl, PeerRegion> check) {
        try (Btl btl = Btl.open()) {
            if (btl.rank() == 1) {
                PeerRegion.serve(btl, BYTES);
            } else {
                PeerRegion region = new PeerRegion(btl);
                check.accept(btl, region);
                region.finish();
            }
        }
    }

    private static void arrays() {
        try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
            Team world = mpi.world();
            Runnable exchange = () -> IntStream.of(131_072, 131_073, 300_001, 2 << 20, (16 << 20) + 5, 200_000, 9 << 20)
                    .forEach(size -> {
                        byte[] expected = new byte[size];
                        new Random(size).nextBytes(expected);
                        ByteBuffer arrived =
                                size % 2 == 0 ? ByteBuffer.allocate(size) : ByteBuffer.allocateDirect(size);
                        Request receive = world.irecv(Span.of(MemorySegment.ofBuffer(arrived)), 1 - world.rank(), 0);
                        world.send(Span.of(expected), 1 - world.rank(), 0);
                        receive.await();
                        assertThat(arrived.mismatch(ByteBuffer.wrap(expected))).isEqualTo(-1);
                    });
            assertShared(exchange);
            assertThat(mpi.counters().get("staged_chunks")).isGreaterThan(80);
            world.barrier();
        }
    }

    private static void assertShared(Runnable traffic) {
        long first = -sent("link1");
        long second = -sent("link2");
        traffic.run();
        first += sent("link1");
        second += sent("link2");
        assertThat((double) first / (first + second))
                .as("the first link's share")
                .isBetween(0.25, 0.75);
    }

    private static long sent(String link) {
        try {
            return Long.parseLong(Files.readString(Path.of("/sys/class/net", link, "statistics/tx_bytes"))
                    .strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The link comes back once it has been replaced, so that the bytes which its sockets still hold get their chance. */
    private static void cut(Btl btl, PeerRegion region, int seed) {
        String link = region.route().device().equals("link1") ? "link2" : "link1";
        checkUntil(region, seed, () -> PeerRegion.count(btl, "lanes_opened") == 1);
        var cut = CompletableFuture.runAsync(
                () -> set(link, "down"),
                CompletableFuture.delayedExecutor(new Random(seed).nextInt(40_000), TimeUnit.MICROSECONDS));
        checkUntil(region, seed, () -> PeerRegion.count(btl, "lanes_replaced") == 1);
        cut.join();
        set(link, "up");
        region.checkFences(seed, 8);
    }

    private static void checkUntil(PeerRegion region, int seed, BooleanSupplier done) {
        for (int round = 1; !done.getAsBoolean(); round++) {
            assertThat(round).as("the rounds of seed %d", seed).isLessThan(1000);
            region.checkFences(seed * 1000L + round, 4);
        }
    }

    /** While a link is down, it drops every frame in silence, as a cut cable behind a switch does. */
    private static void set(String link, String state) {
        try {
            String shaper = state.equals("up") ? "tbf rate 4gbit burst 128k latency 100ms" : "pfifo limit 0";
            Process tc = new ProcessBuilder(("tc qdisc replace dev " + link + " root " + shaper).split(" "))
                    .inheritIO()
                    .start();
            assertThat(tc.waitFor()).isZero();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
