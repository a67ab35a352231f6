package io.jbtl.bench.btl;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.BenchSession;
import io.jbtl.bench.harness.Measurement;
import io.jbtl.bench.harness.Samples;
import io.jbtl.bench.harness.SelfTimedTrial;
import io.jbtl.spi.Route;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/** {@code idle}: the processor time that all of rank 0's threads use while it waits for a rank that stays silent. */
final class IdleLoad implements SelfTimedTrial {
    private static final Duration WARM_WAIT = Duration.ofMillis(5);

    private final BenchSession session;
    private final Supplier<Route> route;
    private double seconds;

    private IdleLoad(BenchSession session, Supplier<Route> route) {
        if (session.size() != 2) {
            throw new BadBenchmarkException("idle needs two ranks.");
        }
        this.session = session;
        this.route = route;
    }

    static IdleLoad inContext(BtlSession session) {
        return new IdleLoad(session, session.peer::route);
    }

    /** The threads stay blocked until the session closes. */
    static IdleLoad inProxy(ProxySession session) {
        for (int i = 0; i < session.virtualThreads; i++) {
            Thread.startVirtualThread(() -> {
                try {
                    var _ = session.data.receive();
                } catch (InterruptedException | IllegalStateException closed) {
                    // That is how the wait is meant to end.
                }
            });
        }
        return new IdleLoad(session, () -> ProxySession.uninterrupted(session.data.endpoint(session.peer)::route));
    }

    private void keepWaiting(Duration time) {
        if (session.rank() == 1) {
            try {
                Thread.sleep(time);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
        var _ = session.max(0);
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            keepWaiting(WARM_WAIT);
        }
    }

    @Override
    public Measurement measure(Duration time) {
        long used = cpuNanos();
        long start = System.nanoTime();
        keepWaiting(time);
        seconds = (System.nanoTime() - start) / 1e9;
        double perSecond = (cpuNanos() - used) / seconds;
        return new Measurement(new Samples(DoubleStream.of(perSecond)), new Samples(DoubleStream.empty()), Double.NaN);
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }

    /** No payload is sent. */
    @Override
    public void verify() {}

    @Override
    public Route route() {
        return route.get();
    }

    @Override
    public Map<String, Object> details() {
        return Map.of("waited_seconds", Math.round(seconds * 100) / 100.0);
    }
}
