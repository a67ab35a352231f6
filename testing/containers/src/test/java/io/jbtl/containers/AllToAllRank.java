package io.jbtl.containers;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.Route;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/** A rank that sends to every other, checks every byte and the order, and prints what carried its messages. */
final class AllToAllRank {
    static final int MESSAGES = 200;

    private static final int TAG = 1;

    private final Btl btl;
    private final Context context;
    private final int[] received;
    private int incomplete;

    private AllToAllRank(Btl btl) {
        this.btl = btl;
        this.context = btl.context(0);
        this.received = new int[btl.size()];
    }

    public static void main(String[] arguments) throws IOException {
        try (Btl btl = Btl.open()) {
            new AllToAllRank(btl).run();
        }
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("/libuct.so"))
                .limit(1)
                .forEach(line -> System.out.println("library " + line.substring(line.indexOf('/'))));
    }

    private void run() {
        context.onReceive(TAG, this::check);
        RegionReadingRank reader = new RegionReadingRank(btl);
        for (int number = 0; number < MESSAGES; number++) {
            for (int peer = 0; peer < btl.size(); peer++) {
                if (peer != btl.rank()) {
                    send(context.endpoint(peer), number);
                }
            }
        }
        for (int peer = 0; peer < btl.size(); peer++) {
            if (peer != btl.rank()) {
                Endpoint endpoint = context.endpoint(peer);
                Route route = endpoint.route();
                System.out.printf(
                        "to %d: %s/%s wired up through %s%n",
                        peer, route.transport(), route.device(), route.connectionDomain());
                System.out.printf("eager limit to %d: %d%n", peer, endpoint.eagerLimit());
            }
        }
        while (incomplete > 0 || Arrays.stream(received).sum() < MESSAGES * (btl.size() - 1)) {
            context.progressOrIdle();
        }
        btl.counters()
                .forEach(
                        (module, counters) -> System.out.printf("%s sent %d%n", module, counters.get("messages_sent")));
        reader.run();
    }

    private void send(Endpoint peer, int number) {
        int[] lengths = {0, 8, 100, peer.eagerLimit(), peer.maxSendSize()};
        int length = lengths[number % lengths.length];
        long header = (long) length << Integer.SIZE | number;
        byte[] data = payload(btl.rank(), peer.rank(), number, length);
        if (length <= peer.eagerLimit()) {
            peer.send(TAG, header, data, 0, length);
            return;
        }
        incomplete++;
        while (peer.trySend(TAG, header, MemorySegment.ofArray(data), 0, length, error -> {
                    if (error != null) {
                        throw error;
                    }
                    incomplete--;
                })
                .shouldRetry()) {
            context.progressOrIdle();
        }
    }

    private void check(Fragment message) {
        int number = received[message.source()]++;
        byte[] expected = payload(message.source(), btl.rank(), number, (int) (message.header() >> Integer.SIZE));
        if ((int) message.header() != number || !Arrays.equals(message.toByteArray(), expected)) {
            throw new AssertionError("message " + number + " from rank " + message.source() + " is wrong");
        }
    }

    private static byte[] payload(int from, int to, int number, int length) {
        byte[] bytes = new byte[length];
        new Random(Arrays.hashCode(new int[] {from, to, number})).nextBytes(bytes);
        return bytes;
    }
}
