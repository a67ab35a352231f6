package io.jbtl.bench.mpj;

import static io.jbtl.bench.harness.Benchmark.ALL_SIZES;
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
 * The benchmarks of MPJ Express's API. MPJ Express is in no Maven repository, so their program is a source file in this
 * jar, which the launcher compiles like any other.
 */
public final class MpjBenchmarks {
    public static final List<Benchmark> ALL = List.of(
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
