package io.jbtl.bench.btl;

import static io.jbtl.bench.harness.Benchmark.ALL_SIZES;
import static io.jbtl.bench.harness.Benchmark.Kind.PAIR;
import static io.jbtl.bench.harness.Benchmark.Kind.THREADED;
import static io.jbtl.bench.harness.Benchmark.SMALL_SIZES;
import static io.jbtl.bench.harness.Metric.BANDWIDTH;
import static io.jbtl.bench.harness.Metric.LOAD;
import static io.jbtl.bench.harness.Metric.RATE;
import static io.jbtl.bench.harness.Metric.TIME;

import io.jbtl.bench.harness.BenchRequest;
import io.jbtl.bench.harness.BenchRunner;
import io.jbtl.bench.harness.Benchmark;
import io.jbtl.bench.harness.Trial;
import java.io.IOException;
import java.util.List;

/** The benchmarks of the SPI and the proxy. */
public final class BtlBenchmarks {
    public static final List<Benchmark> ALL = List.of(
            new Benchmark("latency", "btl", PAIR, TIME, ALL_SIZES),
            new Benchmark("rate", "btl", PAIR, RATE, SMALL_SIZES),
            new Benchmark("rate", "btl", THREADED, RATE, SMALL_SIZES),
            new Benchmark("put", "btl", PAIR, TIME, ALL_SIZES),
            new Benchmark("fence", "btl", PAIR, TIME, List.of(8)),
            new Benchmark("get", "btl", PAIR, TIME, ALL_SIZES),
            new Benchmark("atomic", "btl", PAIR, TIME, List.of(4, 8)),
            new Benchmark("priority", "btl", PAIR, TIME, List.of(8, 1 << 10)),
            new Benchmark("idle", "btl", PAIR, LOAD, List.of(0)),
            new Benchmark("idle", "btl", THREADED, LOAD, List.of(0)),
            new Benchmark("bandwidth", "btl", PAIR, BANDWIDTH, ALL_SIZES));

    private BtlBenchmarks() {}

    public static void run(Benchmark benchmark, BenchRequest request) throws IOException {
        if (benchmark.kind() == THREADED) {
            try (var session = new ProxySession(request.virtualThreads())) {
                BenchRunner.run(
                        benchmark,
                        request,
                        session,
                        size -> benchmark.test().equals("idle")
                                ? IdleLoad.inProxy(session)
                                : new ThreadedRate(session, size));
            }
        } else {
            try (var session = new BtlSession()) {
                BenchRunner.run(benchmark, request, session, size -> trial(benchmark.test(), session, size));
            }
        }
    }

    private static Trial trial(String test, BtlSession session, int size) {
        return switch (test) {
            case "latency" -> new BtlPingPong(session, size);
            case "rate" -> BtlStream.ofWholeMessages(session, size);
            case "bandwidth" -> new BtlStream(session, size);
            case "put" -> PutPingPong.plain(session, size);
            case "fence" -> PutPingPong.fenced(session, size);
            case "get" -> new GetTrial(session, size);
            case "atomic" -> new FetchAddTrial(session, size);
            case "priority" -> new PriorityPingPong(session, size);
            case "idle" -> IdleLoad.inContext(session);
            default -> throw new IllegalArgumentException(test);
        };
    }
}
