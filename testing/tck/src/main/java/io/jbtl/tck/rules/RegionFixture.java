package io.jbtl.tck.rules;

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
record RegionFixture(RuleFixture fixture, Region region, Endpoint endpoint, RemoteRegion remote) {
    static final int BYTES = 1 << 18;

    static RegionFixture of(RuleFixture fixture, int holder, int owner, Region region) {
        Endpoint endpoint = fixture.context(holder).endpoint(owner);
        return new RegionFixture(fixture, region, endpoint, endpoint.unpack(region.key()));
    }

    /** Returns rank 0's windows on each kind of region, at rank 1 and at itself. None has been granted yet. */
    static List<RegionFixture> ofEachKind(RuleFixture fixture) {
        List<RegionFixture> windows = new ArrayList<>();
        for (int owner : List.of(1, 0)) {
            Context context = fixture.context(owner);
            Arena arena = Arena.ofShared();
            windows.add(of(fixture, 0, owner, context.allocate(BYTES)));
            windows.add(of(fixture, 0, owner, context.register(arena.allocate(BYTES, Long.BYTES), arena)));
        }
        return windows;
    }

    void post(Supplier<Outcome> operation) {
        fixture.until(remote, () -> !operation.get().shouldRetry());
    }

    void complete(Function<Completion, Outcome> operation) {
        List<Optional<BtlException>> ends = new ArrayList<>();
        post(() -> operation.apply(error -> ends.add(Optional.ofNullable(error))));
        assertEquals(List.of(), ends, "completions inside the call");
        fixture.until(remote, () -> !ends.isEmpty());
        fixture.step();
        assertEquals(List.of(Optional.empty()), ends, "the completions");
    }

    long fetch(Function<Fetch, Outcome> operation) {
        Fetch fetch = new Fetch();
        post(() -> operation.apply(fetch));
        fixture.until(remote, fetch::isDone);
        return fetch.value();
    }

    void flush() {
        complete(endpoint::tryFlush);
    }
}
