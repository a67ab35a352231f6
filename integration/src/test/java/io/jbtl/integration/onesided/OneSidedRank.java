package io.jbtl.integration.onesided;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** One rank of a pair that do the same to each other, or a rank that is its own peer. Every wait is bounded. */
final class OneSidedRank {
    private static final int SWAP = 100;
    private static final long PATIENCE_NANOS = 20_000_000_000L;

    final Btl btl;
    final Context context;
    final Endpoint peer;

    private final Queue<byte[]> inbox = new ArrayDeque<>();

    OneSidedRank(Btl btl, int peerRank) {
        this.btl = btl;
        context = btl.context(0);
        context.onReceive(SWAP, fragment -> inbox.add(fragment.toByteArray()));
        peer = context.endpoint(peerRank);
    }

    /** Trades bytes with the peer, which makes it a barrier. */
    byte[] swap(byte... mine) {
        post(() -> peer.trySend(SWAP, 0, mine, 0, mine.length));
        context.progress();
        await("the peer", () -> !inbox.isEmpty());
        return inbox.remove();
    }

    /** Returns the peer's counterpart of a region, perhaps not yet ready. */
    RemoteRegion share(Region mine) {
        return peer.unpack(swap(mine.key()));
    }

    /** Waits until what both have issued has taken effect. */
    void sync() {
        complete(peer::tryFlush);
        swap();
    }

    void post(Supplier<Outcome> operation) {
        await("room for an operation", () -> !operation.get().shouldRetry());
    }

    void complete(Function<Completion, Outcome> operation) {
        assertThat(result(operation)).isNull();
    }

    BtlException result(Function<Completion, Outcome> operation) {
        List<BtlException> results = new ArrayList<>();
        post(() -> operation.apply(results::add));
        assertThat(results).as("a completion outside progress").isEmpty();
        await("a completion", () -> !results.isEmpty());
        assertThat(results).hasSize(1);
        return results.getFirst();
    }

    long fetch(Function<Fetch, Outcome> operation) {
        Fetch fetch = new Fetch();
        post(() -> operation.apply(fetch));
        await("a fetch", fetch::isDone);
        return fetch.value();
    }

    void await(String what, BooleanSupplier done) {
        long start = System.nanoTime();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                throw new AssertionError("rank " + btl.rank() + " gave up waiting for " + what + ": " + peer);
            }
            context.progressOrIdle();
        }
    }

    long count(String counter) {
        return btl.counters().values().stream()
                .mapToLong(module -> module.getOrDefault(counter, 0L))
                .sum();
    }
}
