package io.jbtl.integration.failure;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Region;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The two ranks of the soak's long streams, and of its opens and closes. */
public final class SoakRanks {
    private static final int KEY_TAG = 3;
    private static final int STRETCHES = 20;

    private SoakRanks() {}

    public static void main(String[] args) {
        long count = Long.parseLong(args[1]);
        List<ForcedTransport> transports = args[2].equals("jvm") ? List.of(ForcedTransport.JVM) : ForcedTransport.ALL;
        if (args[0].equals("messages")) {
            transports.forEach(transport -> stream(transport, Soak.messagesOver(transport, count)));
        } else {
            reopen(transports, count);
        }
    }

    /** Two ranks of one process would count the descriptors with which the other measures. */
    private static boolean measures(ForcedTransport transport) {
        return transport != ForcedTransport.JVM || RankSupport.rank() == 0;
    }

    private static Btl open(ForcedTransport transport) {
        return Btl.builder()
                .params(FailureScenario.params(transport, Duration.ofSeconds(30))
                        .build())
                .open();
    }

    /** Half of the messages go each way. */
    private static void stream(ForcedTransport transport, long messages) {
        try (Btl btl = open(transport)) {
            Context context = btl.context(0);
            Endpoint peer = context.endpoint(1 - btl.rank());
            NumberedStream stream = new NumberedStream();
            context.onReceive(NumberedStream.TAG, stream);
            ProcessFootprint warm = null;
            for (int stretch = 1; stretch <= STRETCHES; stretch++) {
                exchange(context, peer, stream, Math.ceilDiv(messages, 2 * STRETCHES) * stretch);
                // This loads AssertJ into a heap that the ranks may share, so it comes before any measurement.
                transport.assertCarried(peer.route());
                if (stretch == STRETCHES / 4 && measures(transport)) {
                    warm = ProcessFootprint.now();
                }
            }
            if (measures(transport)) {
                ProcessFootprint.now()
                        .assertFlatSince(
                                warm, "rank " + btl.rank() + " checked " + stream.received() + " over " + peer.route());
            }
            RankSupport.barrier(context);
        }
    }

    private static void exchange(Context context, Endpoint peer, NumberedStream stream, long total) {
        while (stream.sent() < total || stream.received() < total) {
            stream.send(peer, Math.min(total - stream.sent(), 512));
            context.progressOrIdle();
        }
    }

    private static void reopen(List<ForcedTransport> transports, long count) {
        // What loads once, such as classes and UCX's modules, is not a leak.
        for (int i = 0; i < 10 * ForcedTransport.ALL.size(); i++) {
            use(transports.get(i % transports.size()));
        }
        ProcessFootprint warm = measures(transports.getFirst()) ? ProcessFootprint.now() : null;
        for (int i = 0; i < count; i++) {
            use(transports.get(i % transports.size()));
        }
        if (warm != null) {
            ProcessFootprint.now()
                    .assertFlatSince(warm, "rank " + RankSupport.rank() + " opened and closed " + count + " times");
        }
    }

    /** Opens, wires up, moves onto rings and uses a region, and leaves all of it for close to release. */
    private static void use(ForcedTransport transport) {
        try (Btl btl = open(transport)) {
            Context context = btl.context(0);
            Endpoint peer = context.endpoint(1 - btl.rank());
            NumberedStream stream = new NumberedStream();
            List<byte[]> keys = new ArrayList<>();
            context.onReceive(NumberedStream.TAG, stream);
            context.onReceive(InFlightOperations.TAG, _ -> {});
            context.onReceive(KEY_TAG, fragment -> keys.add(fragment.toByteArray()));
            peer.send(KEY_TAG, 0, context.allocate(InFlightOperations.BYTES).key(), 0, Region.KEY_BYTES);
            exchange(context, peer, stream, 50);
            InFlightOperations accessor =
                    new InFlightOperations(peer, keys.getFirst(), context.allocate(InFlightOperations.BYTES));
            accessor.start();
            RankSupport.await(context, "one-sided operations", () -> accessor.owed() == 0);
            exchange(context, peer, stream, 100);
            if (!accessor.errors().isEmpty()) {
                throw accessor.errors().iterator().next();
            }
        }
    }
}
