package io.jbtl.cli;

import io.jbtl.bench.BenchCatalog;
import io.jbtl.bench.BenchRank;
import io.jbtl.bench.harness.BenchRequest;
import io.jbtl.bench.harness.Benchmark;
import io.jbtl.bench.harness.Benchmark.Kind;
import io.jbtl.bench.mpj.MpjBenchmarks;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.launch.JobSpec;
import io.jbtl.cli.launch.Launcher;
import io.jbtl.cli.program.Program;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jbtl bench}: checks what is asked, and starts ranks that run {@link BenchRank}. */
@Command(name = "bench", description = "Measures this machine, on ranks of its own.", sortOptions = false)
public final class BenchCommand implements Callable<Integer> {
    private static final long MAX_SIZE = 256 << 20;
    private static final int MAX_SECONDS = 3600;
    private static final int MAX_THREADS = 100_000;

    @Parameters(
            paramLabel = "TEST",
            completionCandidates = BenchCatalog.class,
            description = "One of ${COMPLETION-CANDIDATES}.")
    private String test = "";

    @Option(names = "--size", paramLabel = "BYTES", description = "Such as 8, 64k or 1m. Default: a table over sizes.")
    private @Nullable String size;

    @Option(
            names = "--level",
            paramLabel = "btl|mpi|mpijava|mpj",
            description = "The API to go through. Default: the lowest that has the test.")
    private String level = "";

    @Option(names = "--json", description = "Prints one JSON object for each size, each on a line.")
    private boolean json;

    @Option(
            names = {"-n", "-np"},
            paramLabel = "N",
            description = "The number of ranks of a collective. Default: 2.")
    private @Nullable Integer ranks;

    @Option(
            names = "--ranks-per-jvm",
            paramLabel = "N",
            description = "How many ranks run as threads of one JVM. Default: 1.")
    private int ranksPerJvm = 1;

    @Option(names = "--virtual-threads", paramLabel = "N", description = "Sends from N virtual threads, by the proxy.")
    private @Nullable Integer virtualThreads;

    @Option(
            names = "--time",
            paramLabel = "SECONDS",
            description = "How long to measure each size. Default: 2.5, or 0.7 in a table.")
    private @Nullable Double time;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "How long to run beforehand. Default: 2.")
    private double warmUp = 2;

    @Option(names = "-J", paramLabel = "OPTION", description = "An option for each rank's JVM. May be repeated.")
    private List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--turns", hidden = true)
    private String turns = "";

    @Mixin
    private ParamOptions paramOptions = new ParamOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Benchmark benchmark = BenchCatalog.find(test, level, virtualThreads != null);
        Params params = paramOptions.builder().build();
        int bytes = bytes(benchmark);
        BenchRequest request = new BenchRequest(
                test,
                benchmark.level(),
                bytes,
                threads(),
                json,
                seconds("--warm-up", warmUp),
                seconds("--time", time != null ? time : bytes == BenchRequest.TABLE ? 0.7 : 2.5),
                turns);
        MpiApi api = switch (benchmark.level()) {
            case "mpijava" -> MpiApi.MPIJAVA;
            case "mpj" -> MpiApi.MPJ_EXPRESS;
            default -> MpiApi.NONE;
        };
        String main = api != MpiApi.NONE ? MpjBenchmarks.extractProgram().toString() : BenchRank.class.getName();
        var program = Program.of(main, request.toArguments(), api, jvmOptions, params);
        if (ranksPerJvm < 1) {
            throw new UsageException("--ranks-per-jvm must be at least 1.");
        }
        return Launcher.run(new JobSpec(program, ranks(benchmark, params), ranksPerJvm, /* bind= */ true));
    }

    private int bytes(Benchmark benchmark) {
        if (benchmark.sizes().equals(List.of(0))) {
            return 0;
        }
        try {
            return size == null
                    ? BenchRequest.TABLE
                    : Param.size("size", 0, 0, MAX_SIZE).type().parse(size).intValue();
        } catch (IllegalArgumentException e) {
            throw new UsageException("bad value for --size '" + size + "': " + e.getMessage());
        }
    }

    private int threads() {
        if (virtualThreads != null && (virtualThreads < 1 || virtualThreads > MAX_THREADS)) {
            throw new UsageException("--virtual-threads must be from 1 to " + MAX_THREADS + ".");
        }
        return virtualThreads == null ? 0 : virtualThreads;
    }

    private int ranks(Benchmark benchmark, Params params) {
        if (ranks == null) {
            // That domain reaches no other process.
            boolean onlySelf = params.settings().stream()
                    .anyMatch(setting -> setting.name().equals("btl_uct_memory_domains")
                            && setting.value().equalsIgnoreCase("self"));
            return onlySelf ? 1 : 2;
        }
        if (ranks > 2 && benchmark.kind() != Kind.COLLECTIVE) {
            throw new UsageException(
                    test + " runs on two ranks, or on one that talks to itself, not on " + ranks + ".");
        }
        return ranks;
    }

    private static Duration seconds(String option, double seconds) {
        if (!(seconds >= 0 && seconds <= MAX_SECONDS)) {
            throw new UsageException(option + " must be from 0 to " + MAX_SECONDS + " seconds.");
        }
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }
}
