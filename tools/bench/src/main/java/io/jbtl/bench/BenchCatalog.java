package io.jbtl.bench;

import static java.util.stream.Collectors.joining;

import io.jbtl.bench.btl.BtlBenchmarks;
import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.Benchmark;
import io.jbtl.bench.harness.Benchmark.Kind;
import io.jbtl.bench.mpi.MpiBenchmarks;
import io.jbtl.bench.mpj.MpjBenchmarks;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Every benchmark there is. It iterates over the names of the tests, for the help and for shell completion. */
public final class BenchCatalog implements Iterable<String> {
    private static final List<Benchmark> ALL = Stream.of(BtlBenchmarks.ALL, MpiBenchmarks.ALL, MpjBenchmarks.ALL)
            .flatMap(List::stream)
            .toList();

    @Override
    public Iterator<String> iterator() {
        return ALL.stream().map(Benchmark::test).distinct().iterator();
    }

    /** An empty {@code level} means the lowest that has the test. */
    public static Benchmark find(String test, String level, boolean threaded) {
        List<Benchmark> named =
                ALL.stream().filter(each -> each.test().equals(test)).toList();
        if (named.isEmpty()) {
            throw new BadBenchmarkException(
                    "there is no test '" + test + "'. Choose from " + String.join(", ", new BenchCatalog()) + ".");
        }
        String wanted = level.isEmpty() ? named.getFirst().level() : level;
        List<Benchmark> atLevel =
                named.stream().filter(each -> each.level().equals(wanted)).toList();
        if (atLevel.isEmpty()) {
            throw new BadBenchmarkException(test + " has no level '" + level + "'. Choose from "
                    + named.stream().map(Benchmark::level).distinct().collect(joining(", ")) + ".");
        }
        return atLevel.stream()
                .filter(each -> (each.kind() == Kind.THREADED) == threaded)
                .findFirst()
                .orElseThrow(() -> new BadBenchmarkException(test + " at level " + wanted
                        + (threaded ? " does not take" : " needs") + " --virtual-threads."));
    }
}
