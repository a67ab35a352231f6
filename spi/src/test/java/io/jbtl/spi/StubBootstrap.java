package io.jbtl.spi;

import io.jbtl.params.Params;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Rank 0 of a job whose other ranks publish what it does, unless {@link #published} says otherwise. */
final class StubBootstrap implements Bootstrap {
    final Map<Integer, byte[]> published = new HashMap<>();
    final Params.Builder params = Params.builder().isolated();

    Btl open(Component... components) {
        Btl.Builder builder = Btl.builder().bootstrap(this).params(params.build());
        Stream.of(components).forEach(builder::component);
        return builder.open();
    }

    @Override
    public String jobId() {
        return "stub";
    }

    @Override
    public int rank() {
        return 0;
    }

    @Override
    public int size() {
        return 100;
    }

    @Override
    public int node(int rank) {
        return rank;
    }

    @Override
    public boolean oneMachine() {
        return false;
    }

    @Override
    public Modex exchange(byte[] mine, Duration timeout) {
        return rank -> published.getOrDefault(rank, mine);
    }

    @Override
    public void abort(int status, String reason) {
        throw new AssertionError(reason);
    }

    @Override
    public void close() {}
}
