package io.jbtl.bench.peers;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** What a short job costs, as lines of {@code FACT VALUE}. The argument is the time of launch, in microseconds. */
final class StartupProbe {
    private static final int PING = 1;
    private static final int BLOCK = 2;
    private static final int COLD_TRIPS = 1000;
    private static final int BLOCK_BYTES = 1024;
    private static final int ROUNDS = 100;

    private final byte[] outgoing = new byte[BLOCK_BYTES];
    private final byte[] incoming = new byte[BLOCK_BYTES];
    private int pings;
    private int blocks;

    void main(String[] args) throws IOException {
        try (Btl btl = Btl.open()) {
            Context context = btl.context(0);
            context.onReceive(PING, fragment -> {
                fragment.getArray(0, incoming, 0, fragment.length());
                pings++;
            });
            context.onReceive(BLOCK, fragment -> {
                fragment.getArray(0, incoming, 0, fragment.length());
                blocks++;
            });
            if (btl.rank() < 2) {
                timeFirstMessages(context, btl.rank(), Long.parseLong(args[0]));
            }
            for (int round = 0; round < ROUNDS; round++) {
                allToAll(btl, context);
            }
            double memory = proportionalMebibytes();
            allToAll(btl, context);
            System.out.println("memory " + memory);
        }
        // The first of these only lines the ranks up.
        Btl.open().close();
        long start = System.nanoTime();
        try (Btl _ = Btl.open()) {
            System.out.println("warm-open " + (System.nanoTime() - start) / 1e6);
        }
    }

    private void timeFirstMessages(Context context, int rank, long launchMicros) {
        pingPong(context, rank);
        Instant first = Instant.now();
        long start = System.nanoTime();
        for (int i = 0; i < COLD_TRIPS; i++) {
            pingPong(context, rank);
        }
        double cold = (System.nanoTime() - start) / 2e3 / COLD_TRIPS;
        if (rank == 0) {
            System.out.println(
                    "first-message " + (ChronoUnit.MICROS.between(Instant.EPOCH, first) - launchMicros) / 1e3);
            System.out.println("cold-latency " + cold);
        }
    }

    private void pingPong(Context context, int rank) {
        if (rank == 0) {
            context.endpoint(1).send(PING, 0, outgoing, 0, Long.BYTES);
        }
        while (pings == 0) {
            context.progressOrIdle();
        }
        pings--;
        if (rank == 1) {
            context.endpoint(0).send(PING, 0, outgoing, 0, Long.BYTES);
        }
    }

    private void allToAll(Btl btl, Context context) {
        for (int step = 1; step < btl.size(); step++) {
            context.endpoint((btl.rank() + step) % btl.size()).send(BLOCK, 0, outgoing, 0, BLOCK_BYTES);
        }
        while (blocks < btl.size() - 1) {
            context.progressOrIdle();
        }
        blocks -= btl.size() - 1;
    }

    /** Counts each shared page once over all the processes that have it. */
    private static double proportionalMebibytes() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/smaps_rollup")).stream()
                .filter(each -> each.startsWith("Pss:"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
    }
}
