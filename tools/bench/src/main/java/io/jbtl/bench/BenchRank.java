package io.jbtl.bench;

import io.jbtl.bench.btl.BtlBenchmarks;
import io.jbtl.bench.harness.BenchRequest;
import io.jbtl.bench.harness.Benchmark;
import io.jbtl.bench.mpi.MpiBenchmarks;
import java.io.IOException;

/** The program of each rank of {@code jbtl bench}, at the levels that need no package {@code mpi}. */
public final class BenchRank {
    private BenchRank() {}

    public static void main(String[] args) throws IOException {
        BenchRequest request = BenchRequest.of(args);
        Benchmark benchmark = BenchCatalog.find(request.test(), request.level(), request.virtualThreads() > 0);
        if (benchmark.level().equals("btl")) {
            BtlBenchmarks.run(benchmark, request);
        } else {
            MpiBenchmarks.run(benchmark, request);
        }
    }
}
