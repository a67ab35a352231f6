package io.jbtl.integration.failure;

import io.jbtl.integration.harness.Ranks;
import io.jbtl.integration.harness.Transport;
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
        if (args[0].equals("messages")) {
            Transport.ALL.forEach(transport -> stream(transport, Soak.messagesOver(transport, count)));
        } else {
            reopen(count);
        }
    }

    private static Btl open(Transport transport) {
        return Btl.builder()
                .params(Scene.params(transport, Duration.ofSeconds(30)).build())
                .open();
    }

    /** Half of the messages go each way. */
    private static void stream(Transport transport, long messages) {
        try (Btl btl = open(transport)) {
            Context context = btl.context(0);
            Endpoint peer = context.endpoint(1 - btl.rank());
            CheckedStream stream = new CheckedStream();
            context.onReceive(CheckedStream.TAG, stream);
            Footprint warm = null;
            for (int stretch = 1; stretch <= STRETCHES; stretch++) {
                exchange(context, peer, stream, Math.ceilDiv(messages, 2 * STRETCHES) * stretch);
                if (stretch == STRETCHES / 4) {
                    warm = Footprint.now();
                }
            }
            Footprint.now()
                    .assertFlatSince(
                            warm, "rank " + btl.rank() + " checked " + stream.received() + " over " + peer.route());
            transport.assertCarried(peer.route());
            Ranks.barrier(context);
        }
    }

    private static void exchange(Context context, Endpoint peer, CheckedStream stream, long total) {
        while (stream.sent() < total || stream.received() < total) {
            stream.send(peer, Math.min(total - stream.sent(), 512));
            context.progressOrIdle();
        }
    }

    private static void reopen(long count) {
        // What loads once, such as classes and UCX's modules, is not a leak.
        for (int i = 0; i < 10 * Transport.ALL.size(); i++) {
            use(Transport.ALL.get(i % Transport.ALL.size()));
        }
        Footprint warm = Footprint.now();
        for (int i = 0; i < count; i++) {
            use(Transport.ALL.get(i % Transport.ALL.size()));
        }
        Footprint.now().assertFlatSince(warm, "rank " + Ranks.rank() + " opened and closed " + count + " times");
    }

    /** Opens, wires up, moves onto rings and uses a region, and leaves all of it for close to release. */
    private static void use(Transport transport) {
        try (Btl btl = open(transport)) {
            Context context = btl.context(0);
            Endpoint peer = context.endpoint(1 - btl.rank());
            CheckedStream stream = new CheckedStream();
            List<byte[]> keys = new ArrayList<>();
            context.onReceive(CheckedStream.TAG, stream);
            context.onReceive(Accessor.TAG, _ -> {});
            context.onReceive(KEY_TAG, fragment -> keys.add(fragment.toByteArray()));
            peer.send(KEY_TAG, 0, context.allocate(Accessor.BYTES).key(), 0, Region.KEY_BYTES);
            exchange(context, peer, stream, 50);
            Accessor accessor = new Accessor(peer, keys.getFirst(), context.allocate(Accessor.BYTES));
            accessor.start();
            Ranks.await(context, "one-sided operations", () -> accessor.owed() == 0);
            exchange(context, peer, stream, 100);
            if (!accessor.errors().isEmpty()) {
                throw accessor.errors().iterator().next();
            }
        }
    }
}
