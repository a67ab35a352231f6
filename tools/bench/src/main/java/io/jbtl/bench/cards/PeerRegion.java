package io.jbtl.bench.cards;

import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import io.jbtl.spi.Route;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A region at rank 1, and rank 0's way to it. One thread at a time may use it. */
public final class PeerRegion implements Completion {
    private static final int KEY = 1;
    private static final int END = 2;
    private static final long PATIENCE_NANOS = 60_000_000_000L;

    private final Context context;
    private final Endpoint peer;
    private final RemoteRegion remote;
    private int outstanding;

    /** For rank 0. Rank 1 calls {@link #serve}. */
    public PeerRegion(Btl btl) {
        context = btl.context(0);
        peer = context.endpoint(1);
        List<byte[]> keys = new ArrayList<>();
        context.onReceive(KEY, fragment -> keys.add(fragment.toByteArray()));
        until(() -> !keys.isEmpty());
        remote = peer.unpack(keys.getFirst());
    }

    /** For rank 1: lends a region until rank 0 calls {@link #finish}. */
    public static void serve(Btl btl, long size) {
        Context context = btl.context(0);
        boolean[] ended = {false};
        context.onReceive(END, _ -> ended[0] = true);
        try (Region region = context.allocate(size)) {
            context.endpoint(0).send(KEY, 0, region.key(), 0, Region.KEY_BYTES);
            while (!ended[0]) {
                context.progressOrIdle();
            }
        }
    }

    /** Returns what carries the messages. */
    public Route route() {
        return peer.route();
    }

    /** Puts the whole region's worth, and waits until it has arrived. */
    public void put(Region source) {
        post(() -> remote.tryPut(0, source, 0, remote.size(), this));
        post(() -> peer.tryFlush(this));
        until(() -> outstanding == 0);
    }

    /**
     * Puts each of {@code versions} patterns and gets it back, with only fences in between, and throws unless each get saw
     * the put before it and no other.
     */
    public void checkFences(long seed, int versions) {
        long size = remote.size();
        try (Region out = context.allocate(size * versions);
                Region in = context.allocate(size * versions)) {
            for (long word = 0; word < out.segment().byteSize() / Long.BYTES; word++) {
                out.segment().setAtIndex(ValueLayout.JAVA_LONG, word, seed << Integer.SIZE | word);
            }
            for (int version = 0; version < versions; version++) {
                long at = version * size;
                post(() -> remote.tryPut(0, out, at, size, this));
                peer.fence();
                post(() -> remote.tryGet(0, in, at, size, this));
                peer.fence();
            }
            until(() -> outstanding == 0);
            long wrong = in.segment().mismatch(out.segment());
            if (wrong >= 0) {
                throw new IllegalStateException(
                        "get " + wrong / size + " of seed " + seed + " is wrong at byte " + wrong % size);
            }
        }
    }

    private void post(Supplier<Outcome> operation) {
        outstanding++;
        until(() -> !operation.get().shouldRetry());
    }

    private void until(BooleanSupplier done) {
        for (long start = System.nanoTime(); !done.getAsBoolean(); context.progressOrIdle()) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                throw new IllegalStateException("nothing has come for a minute from " + peer);
            }
        }
    }

    @Override
    public void onComplete(@Nullable BtlException error) {
        if (error != null) {
            throw error;
        }
        outstanding--;
    }

    public void finish() {
        remote.close();
        peer.send(END, 0, new byte[0], 0, 0);
    }

    /** Returns the sum of a counter over all modules. */
    public static long count(Btl btl, String counter) {
        return btl.counters().values().stream()
                .mapToLong(module -> module.getOrDefault(counter, 0L))
                .sum();
    }
}
