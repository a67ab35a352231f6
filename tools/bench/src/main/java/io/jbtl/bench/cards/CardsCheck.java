package io.jbtl.bench.cards;

import io.jbtl.bench.harness.Samples;
import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Region;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Checks fenced puts and gets, and long messages, between two ranks, and prints their bandwidth over the first card alone and
 * over all cards, in alternating turns. Its argument is the number of those pairs.
 */
public final class CardsCheck {
    private static final int BYTES = 16 << 20;

    private CardsCheck() {}

    public static void main(String[] args) {
        int pairs = args.length == 0 ? 5 : Integer.parseInt(args[0]);
        compare("put", pairs, CardsCheck::puts);
        compare("message from an array", pairs, CardsCheck::messages);
    }

    /** {@code trial} returns bytes a second, or NaN at rank 1. */
    private static void compare(String name, int pairs, ToDoubleFunction<Btl> trial) {
        double[] one = new double[pairs];
        double[] all = new double[pairs];
        String lanes = "";
        for (int turn = 0; turn < 2 * pairs; turn++) {
            boolean alone = (turn + turn / 2) % 2 == 0;
            Params params = alone ? Params.builder().set("btl_uct_max_lanes", 1).build() : Params.load();
            try (Btl btl = Btl.builder().params(params).open()) {
                if (btl.size() != 2) {
                    throw new IllegalArgumentException(
                            "the check takes 2 ranks, one on each machine, and has " + btl.size());
                }
                (alone ? one : all)[turn / 2] = trial.applyAsDouble(btl);
                lanes = alone
                        ? lanes
                        : "messages over %s; %d further lanes opened, %d replaced, %d pairs of cards failed"
                                .formatted(
                                        btl.context(0).endpoint(1 - btl.rank()).route(),
                                        PeerRegion.count(btl, "lanes_opened"),
                                        PeerRegion.count(btl, "lanes_replaced"),
                                        PeerRegion.count(btl, "card_pairs_failed"));
            }
        }
        if (!Double.isNaN(one[0])) {
            System.out.printf(
                    Locale.ROOT,
                    "16 MiB %s: correct. %.0f MB/s on one lane, %.0f MB/s on all, ratio %.2f (%s)%n",
                    name,
                    median(Arrays.stream(one)) / 1e6,
                    median(Arrays.stream(all)) / 1e6,
                    median(IntStream.range(0, pairs).mapToDouble(i -> all[i] / one[i])),
                    lanes);
        }
    }

    private static double puts(Btl btl) {
        if (btl.rank() == 1) {
            PeerRegion.serve(btl, BYTES);
            return Double.NaN;
        }
        PeerRegion region = new PeerRegion(btl);
        try (Region source = btl.context(0).allocate(BYTES)) {
            double speed = speed(() -> region.put(source));
            region.checkFences(1, 2);
            region.finish();
            return speed;
        }
    }

    private static double messages(Btl btl) {
        TrialBuffers payload = new TrialBuffers(BYTES);
        try (Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
            Team world = mpi.world();
            double speed = speed(() -> {
                if (world.rank() == 0) {
                    world.send(Span.of(payload.outgoing), 1, 0);
                } else {
                    world.recv(Span.of(payload.incoming), 0, 0);
                }
                world.barrier();
            });
            if (world.rank() == 1) {
                payload.verify();
            }
            world.barrier();
            return world.rank() == 0 ? speed : Double.NaN;
        }
    }

    /** The first transfer also opens the lanes, and the median leaves it out. */
    private static double speed(Runnable transfer) {
        return median(IntStream.range(0, 5).mapToDouble(_ -> {
            long start = System.nanoTime();
            transfer.run();
            return 1e9 * BYTES / (System.nanoTime() - start);
        }));
    }

    private static double median(DoubleStream figures) {
        return new Samples(figures).percentile(50);
    }
}
