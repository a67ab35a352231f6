package io.jbtl.bench.mpj;

import static io.jbtl.bench.harness.Benchmark.ALL_SIZES;
import static io.jbtl.bench.harness.Benchmark.Kind.COLLECTIVE;
import static io.jbtl.bench.harness.Benchmark.Kind.PAIR;
import static io.jbtl.bench.harness.Benchmark.SMALL_SIZES;

import io.jbtl.bench.harness.Benchmark;
import io.jbtl.bench.harness.Metric;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The benchmarks of package {@code mpi}: jbtl's own at the level mpijava, and MPJ Express's at the level mpj. Their
 * program is a source file in this jar, which the launcher compiles against either.
 */
public final class MpjBenchmarks {
    public static final List<Benchmark> ALL = List.of(
            new Benchmark("latency", "mpijava", PAIR, Metric.TIME, ALL_SIZES),
            new Benchmark("rate", "mpijava", PAIR, Metric.RATE, SMALL_SIZES),
            new Benchmark("bandwidth", "mpijava", PAIR, Metric.BANDWIDTH, ALL_SIZES),
            new Benchmark("pipeline", "mpijava", PAIR, Metric.TIME, SMALL_SIZES),
            new Benchmark("strided", "mpijava", PAIR, Metric.TIME, ALL_SIZES),
            new Benchmark("incast", "mpijava", COLLECTIVE, Metric.TIME, SMALL_SIZES),
            new Benchmark("two-paths", "mpijava", COLLECTIVE, Metric.TIME, SMALL_SIZES),
            new Benchmark("barrier", "mpijava", COLLECTIVE, Metric.TIME, List.of(0)),
            new Benchmark("bcast", "mpijava", COLLECTIVE, Metric.TIME, ALL_SIZES),
            new Benchmark("allreduce", "mpijava", COLLECTIVE, Metric.TIME, ALL_SIZES),
            new Benchmark("alltoall", "mpijava", COLLECTIVE, Metric.TIME, ALL_SIZES),
            new Benchmark("latency", "mpj", PAIR, Metric.TIME, ALL_SIZES),
            new Benchmark("rate", "mpj", PAIR, Metric.RATE, SMALL_SIZES),
            new Benchmark("bandwidth", "mpj", PAIR, Metric.BANDWIDTH, ALL_SIZES));

    private static final String PROGRAM = "MpjBench.java";

    private MpjBenchmarks() {}

    /** Copies the program into a temporary folder that lasts as long as this JVM, and returns its path. */
    public static Path extractProgram() throws IOException {
        Path folder = Files.createTempDirectory("jbtl-bench-");
        Path file = folder.resolve(PROGRAM);
        folder.toFile().deleteOnExit();
        file.toFile().deleteOnExit();
        try (InputStream source = MpjBenchmarks.class.getResourceAsStream(PROGRAM)) {
            Files.copy(source, file);
        }
        return file;
    }
}
