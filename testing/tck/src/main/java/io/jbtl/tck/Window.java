package io.jbtl.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A region, and one rank's hold on it. Each method steps the job until its operation has been accepted, or has ended.
 */
record Window(Stage stage, Region region, Endpoint endpoint, RemoteRegion remote) {
    static final int BYTES = 1 << 18;

    static Window of(Stage stage, int holder, int owner, Region region) {
        Endpoint endpoint = stage.context(holder).endpoint(owner);
        return new Window(stage, region, endpoint, endpoint.unpack(region.key()));
    }

    /** Returns rank 0's windows on each kind of region, at rank 1 and at itself. None has been granted yet. */
    static List<Window> ofEachKind(Stage stage) {
        List<Window> windows = new ArrayList<>();
        for (int owner : List.of(1, 0)) {
            Context context = stage.context(owner);
            Arena arena = Arena.ofShared();
            windows.add(of(stage, 0, owner, context.allocate(BYTES)));
            windows.add(of(stage, 0, owner, context.register(arena.allocate(BYTES, Long.BYTES), arena)));
        }
        return windows;
    }

    void post(Supplier<Outcome> operation) {
        stage.until(remote, () -> !operation.get().shouldRetry());
    }

    void complete(Function<Completion, Outcome> operation) {
        List<Optional<BtlException>> ends = new ArrayList<>();
        post(() -> operation.apply(error -> ends.add(Optional.ofNullable(error))));
        assertEquals(List.of(), ends, "completions inside the call");
        stage.until(remote, () -> !ends.isEmpty());
        stage.step();
        assertEquals(List.of(Optional.empty()), ends, "the completions");
    }

    long fetch(Function<Fetch, Outcome> operation) {
        Fetch fetch = new Fetch();
        post(() -> operation.apply(fetch));
        stage.until(remote, fetch::isDone);
        return fetch.value();
    }

    void flush() {
        complete(endpoint::tryFlush);
    }
}
