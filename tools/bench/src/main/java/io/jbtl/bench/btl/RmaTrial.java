package io.jbtl.bench.btl;

import io.jbtl.bench.harness.Trial;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Context;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import io.jbtl.spi.Route;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A region on each rank and the way to the peer's, for the one-sided tests. It counts their completions. */
abstract class RmaTrial implements Trial, Completion {
    private static final int KEY = 2;
    private static final List<String> PATHS = List.of("direct", "native", "emulated");

    final Region mine;
    final RemoteRegion theirs;

    final BtlSession session;
    final Context context;
    private final Map<String, Long> countsBefore = new HashMap<>();
    private byte @Nullable [] peerKey;
    private long completed;

    RmaTrial(BtlSession session, long size) {
        this.session = session;
        context = session.context;
        mine = context.allocate(size);
        context.onReceive(KEY, fragment -> peerKey = fragment.toByteArray());
        var _ = session.max(0);
        session.peer.send(KEY, 0, mine.key(), 0, Region.KEY_BYTES);
        while (peerKey == null) {
            context.progressOrIdle();
        }
        theirs = session.peer.unpack(peerKey);
        context.removeHandler(KEY);
        while (!theirs.isReady()) {
            context.progressOrIdle();
        }
        var _ = session.max(0);
        PATHS.forEach(path -> countsBefore.put(path, count(path)));
    }

    @Override
    public void onComplete(@Nullable BtlException error) {
        if (error != null) {
            throw error;
        }
        completed++;
    }

    /** Waits until it has been the completion of {@code count} operations in all. */
    void await(long count) {
        while (completed < count) {
            context.progressOrIdle();
        }
    }

    /** Says how the operations went, by the layer's own counters. */
    private String path() {
        return String.join(
                "+",
                PATHS.stream()
                        .filter(path -> count(path) > countsBefore.getOrDefault(path, 0L))
                        .toList());
    }

    @Override
    public final Map<String, Object> details() {
        return Map.of("path", path());
    }

    @Override
    public final Route route() {
        return path().equals("emulated") ? session.peer.route() : theirs.route();
    }

    private long count(String path) {
        return session.btl.counters().values().stream()
                .mapToLong(module -> module.getOrDefault("rma_" + path, 0L))
                .sum();
    }

    @Override
    public void close() {
        var _ = session.max(0); // Rank 0 may still be asking for the route.
        theirs.close();
        mine.close();
    }
}
