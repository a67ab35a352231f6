package io.jbtl.containers;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Gets an allocated and a registered region of every other rank. Mappings and cma go by process id, so between
 * namespaces a wrong choice of lane would read some other process.
 */
final class RegionReadingRank {
    private static final int KEY = 2;
    private static final int FINISHED = 3;
    private static final int SIZE = 100_000;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Offer(int rank, long filling, byte[] key) {}

    private final Btl btl;
    private final Context context;
    private final Queue<Offer> offers = new ArrayDeque<>();
    private int finished;
    private boolean arrived;

    RegionReadingRank(Btl btl) {
        this.btl = btl;
        this.context = btl.context(0);
        context.onReceive(KEY, offer -> offers.add(new Offer(offer.source(), offer.header(), offer.toByteArray())));
        context.onReceive(FINISHED, _ -> finished++);
    }

    void run() {
        Arena arena = Arena.ofShared();
        List<Region> regions = List.of(context.allocate(SIZE), context.register(arena.allocate(SIZE), arena));
        int filling = 2 * btl.rank();
        for (Region region : regions) {
            region.segment().fill((byte) ++filling);
            tellAll(KEY, filling, region.key());
        }
        Region copy = context.allocate(SIZE);
        for (int left = regions.size() * (btl.size() - 1); left > 0; left--) {
            while (offers.isEmpty()) {
                context.progressOrIdle();
            }
            read(offers.remove(), copy);
        }
        tellAll(FINISHED, 0, new byte[0]);
        while (finished < btl.size() - 1) {
            context.progressOrIdle();
        }
    }

    private void read(Offer offer, Region copy) {
        try (RemoteRegion remote = context.endpoint(offer.rank()).unpack(offer.key())) {
            arrived = false;
            while (remote.tryGet(0, copy, 0, SIZE, error -> {
                        if (error != null) {
                            throw error;
                        }
                        arrived = true;
                    })
                    .shouldRetry()) {
                context.progressOrIdle();
            }
            while (!arrived) {
                context.progressOrIdle();
            }
            MemorySegment expected = MemorySegment.ofArray(new byte[SIZE]).fill((byte) offer.filling());
            if (copy.segment().mismatch(expected) >= 0) {
                throw new AssertionError("read " + copy.segment().get(JAVA_BYTE, 0) + " for " + offer.filling());
            }
            System.out.println("from " + offer.rank() + ": " + remote.route().transport());
        }
    }

    private void tellAll(int tag, long header, byte[] bytes) {
        for (int peer = 0; peer < btl.size(); peer++) {
            if (peer != btl.rank()) {
                context.endpoint(peer).send(tag, header, bytes, 0, bytes.length);
            }
        }
    }
}
