package io.jbtl.bench.btl;

import io.jbtl.bench.harness.BenchSession;
import io.jbtl.proxy.Channel;
import io.jbtl.proxy.Proxy;
import io.jbtl.spi.Btl;

/** The BTL level through the proxy: a channel for the trial, and one for {@link #max}. */
final class ProxySession implements BenchSession {
    /** A call of the proxy. */
    interface Call<T> {
        T call() throws InterruptedException;
    }

    static final byte[] EMPTY = {};

    final Channel data;
    final int peer;
    final int virtualThreads;

    private final Btl btl;
    private final Proxy proxy;
    private final Channel maxima;

    ProxySession(int virtualThreads) {
        btl = Btl.open();
        proxy = Proxy.start(btl);
        data = proxy.channel(0);
        maxima = proxy.channel(1);
        peer = (btl.rank() + 1) % btl.size();
        this.virtualThreads = virtualThreads;
    }

    /** Nothing interrupts a benchmark's threads. */
    static <T> T uninterrupted(Call<T> call) {
        try {
            return call.call();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public int rank() {
        return btl.rank();
    }

    @Override
    public int size() {
        return btl.size();
    }

    @Override
    public long max(long value) {
        return uninterrupted(() -> {
            maxima.endpoint(peer).send(value, EMPTY, 0, 0);
            return Math.max(value, maxima.receive().header());
        });
    }

    @Override
    public void close() {
        try (btl) {
            proxy.close();
        }
    }
}
