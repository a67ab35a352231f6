package io.jbtl.bench.mpi;

import static io.jbtl.bench.harness.Benchmark.ALL_SIZES;
import static io.jbtl.bench.harness.Benchmark.Kind.COLLECTIVE;
import static io.jbtl.bench.harness.Benchmark.Kind.PAIR;
import static io.jbtl.bench.harness.Benchmark.SMALL_SIZES;
import static io.jbtl.bench.harness.Metric.BANDWIDTH;
import static io.jbtl.bench.harness.Metric.RATE;
import static io.jbtl.bench.harness.Metric.TIME;

import io.jbtl.bench.harness.BenchRequest;
import io.jbtl.bench.harness.BenchRunner;
import io.jbtl.bench.harness.Benchmark;
import io.jbtl.bench.harness.Trial;
import java.io.IOException;
import java.util.List;

/** The benchmarks of the MPI core. */
public final class MpiBenchmarks {
    public static final List<Benchmark> ALL = List.of(
            new Benchmark("latency", "mpi", PAIR, TIME, ALL_SIZES),
            new Benchmark("rate", "mpi", PAIR, RATE, SMALL_SIZES),
            new Benchmark("bandwidth", "mpi", PAIR, BANDWIDTH, ALL_SIZES),
            new Benchmark("barrier", "mpi", COLLECTIVE, TIME, List.of(0)),
            new Benchmark("allreduce", "mpi", COLLECTIVE, TIME, ALL_SIZES),
            new Benchmark("alltoall", "mpi", COLLECTIVE, TIME, ALL_SIZES),
            new Benchmark("team-create", "mpi", COLLECTIVE, TIME, List.of(0)));

    private MpiBenchmarks() {}

    public static void run(Benchmark benchmark, BenchRequest request) throws IOException {
        try (var session = new MpiSession()) {
            BenchRunner.run(benchmark, request, session, size -> trial(benchmark.test(), session, size));
        }
    }

    /** Sets a test up. It is collective. */
    public static Trial trial(String test, MpiSession session, int size) {
        return switch (test) {
            case "latency" -> new MpiPingPong(session, size);
            case "rate", "bandwidth" -> new MpiStream(session, size);
            case "barrier" -> new MpiBarrier(session);
            case "allreduce" -> new MpiAllreduce(session, size);
            case "bcast" -> new MpiBcast(session, size);
            case "allgather" -> new MpiAllgather(session, size);
            case "alltoall" -> new MpiAlltoall(session, size);
            case "team-create" -> new MpiTeamCreate(session);
            default -> throw new IllegalArgumentException(test);
        };
    }
}
